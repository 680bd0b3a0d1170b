import { NuqsAdapter } from "nuqs/adapters/next/app";
import type { ReactNode } from "react";
import { CallsProvider } from "@/components/calls/provider";
import { Shell } from "@/components/shell/shell";

export default function DashboardLayout({ children }: { children: ReactNode }) {
  return (
    <CallsProvider>
      <NuqsAdapter>
        <Shell>{children}</Shell>
      </NuqsAdapter>
    </CallsProvider>
  );
}
