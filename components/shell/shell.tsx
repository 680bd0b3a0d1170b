"use client";

import { Menu } from "lucide-react";
import Link from "next/link";
import { Dialog } from "radix-ui";
import { type ReactNode, useEffect, useState } from "react";
import { CustomerName, CustomerPicker, useApisQuery, useSession } from "@/components/ops";
import { Search } from "@/components/search/search";
import { PausedNotice } from "@/components/system/paused-notice";
import { Failure, IconButton, pagePath, pathOfId, SiteContext, Toasts } from "@/components/ui";
import { Logo } from "@/components/ui/logo";
import { HealthAlert, HealthNote } from "./health";
import { useRowKeys } from "./keys";
import { Sidebar } from "./sidebar";

const CUSTOMERS = { Name: CustomerName, Picker: CustomerPicker };

/** Shows a page to someone who is signed in, and sends anyone else to sign in. */
export function Shell({ children }: { children: ReactNode }) {
  const session = useSession();
  const actor = session.data?.actor;
  const apis = useApisQuery(!!actor);
  useRowKeys();
  useEffect(() => {
    if (actor === null) location.replace(pagePath("sign-in", { next: location.pathname + location.search }));
  }, [actor]);

  if (!actor || !apis.data) {
    const failed = [session, apis].find(({ error }) => error);
    return (
      <main className="pt-[25dvh]">{failed?.error && <Failure error={failed.error} retry={failed.refetch} />}</main>
    );
  }
  return (
    <SiteContext value={{ apis: apis.data.data, pathOfId, customers: CUSTOMERS }}>
      <div className="lg:pl-56">
        <a href="#page" className="fixed top-2 left-2 z-50 not-focus:sr-only rounded-md bg-surface px-3 py-2">
          Skip to the page
        </a>
        <aside className="fixed inset-y-0 left-0 flex w-56 flex-col border-r max-lg:hidden">
          <Link href={pagePath("")} className="flex h-14 shrink-0 items-center px-4.5 -outline-offset-2">
            <Logo />
          </Link>
          <Sidebar />
        </aside>
        <header className="sticky top-0 z-30 flex h-14 items-center gap-2 border-b bg-canvas px-4 lg:px-7">
          <Drawer />
          <Search />
          <HealthNote />
        </header>
        <main id="page" className="mx-auto max-w-360 px-4 pt-6 pb-16 lg:px-7">
          <HealthAlert />
          <PausedNotice />
          {children}
        </main>
        <Toasts />
      </div>
    </SiteContext>
  );
}

/** The sidebar on a narrow screen. */
function Drawer() {
  const [open, setOpen] = useState(false);
  return (
    <Dialog.Root open={open} onOpenChange={setOpen}>
      <Dialog.Trigger asChild>
        <IconButton label="Menu" icon={Menu} className="-ml-2 h-10 lg:hidden [&>svg]:size-5" />
      </Dialog.Trigger>
      <Dialog.Portal>
        <Dialog.Overlay className="fixed inset-0 z-40 bg-scrim" />
        <Dialog.Content
          aria-describedby={undefined}
          className="fixed inset-y-0 left-0 z-40 flex w-72 flex-col border-r bg-canvas"
        >
          <Dialog.Title className="flex h-14 shrink-0 items-center px-4.5">
            <Logo />
          </Dialog.Title>
          <Sidebar onNavigate={() => setOpen(false)} />
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
