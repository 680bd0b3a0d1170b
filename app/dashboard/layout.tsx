import { NuqsAdapter } from "nuqs/adapters/next/app";
import type { ReactNode } from "react";
import { OpsProvider } from "@/components/ops/provider";
import { Shell } from "@/components/shell/shell";

export default function DashboardLayout({ children }: { children: ReactNode }) {
  return (
    <OpsProvider>
      <NuqsAdapter>
        <Shell>{children}</Shell>
      </NuqsAdapter>
    </OpsProvider>
  );
}
