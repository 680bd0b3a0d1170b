import type { ReactNode } from "react";
import { Shell } from "@/components/portal/shell";

export default function SignedInLayout({ children }: { children: ReactNode }) {
  return <Shell>{children}</Shell>;
}
