import type { Metadata } from "next";
import { NuqsAdapter } from "nuqs/adapters/next/app";
import type { ReactNode } from "react";
import { CallsProvider } from "@/components/calls/provider";

// The title and the icon are the vendor's, and the pages set them once they know it.
export const metadata: Metadata = { title: null, icons: null, robots: { index: false } };

export default function PortalLayout({ children }: { children: ReactNode }) {
  return (
    <CallsProvider>
      <NuqsAdapter>{children}</NuqsAdapter>
    </CallsProvider>
  );
}
