import type { ReactNode } from "react";
import { CallsProvider } from "@/components/calls/provider";
import { Logo } from "@/components/ui/logo";

export default function SignedOutLayout({ children }: { children: ReactNode }) {
  return (
    <main className="mx-auto grid max-w-sm grid-cols-1 gap-5 px-4 pt-[16dvh] pb-8">
      <Logo />
      <div className="grid grid-cols-1 gap-4 rounded-xl border bg-surface p-6">
        <CallsProvider>{children}</CallsProvider>
      </div>
      <p className="text-muted text-xs">Each operation runs once, is charged once, and can be explained.</p>
    </main>
  );
}
