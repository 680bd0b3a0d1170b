"use client";

import { BookOpen, LogOut, SearchX } from "lucide-react";
import Link from "next/link";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { ButtonLink, Card, Empty, IconButton, Page, showRefusal, ThemeButton, Toasts } from "@/components/ui";
import { Brand, type Branding, Tab } from "./brand";
import { call, portalPage, type Visit } from "./data";

const PAGES: { page: string; label: string; needs?: keyof Visit["features"] }[] = [
  { page: "", label: "Overview" },
  { page: "requests", label: "Requests" },
  { page: "api-keys", label: "API keys", needs: "api_keys" },
  { page: "jobs", label: "Jobs", needs: "jobs" },
  { page: "webhooks", label: "Webhooks", needs: "webhooks" },
  { page: "billing", label: "Billing" },
];

const WIDTH = "mx-auto max-w-6xl px-4 sm:px-6";

// A full load, so that nothing that this customer read stays in memory.
const signOut = () => call("DELETE /session").then(() => location.assign(portalPage("")), showRefusal);

/** The header and the tabs around every page. */
export function Frame({ brand, visit, children }: { brand: Branding; visit: Visit; children: ReactNode }) {
  const [, , , current = ""] = usePathname().split("/");
  const pages = PAGES.filter(({ needs }) => !needs || visit.features[needs]);
  const here = pages.find(({ page }) => page === current);
  return (
    <>
      <Tab page={here?.label ?? "Not found"} brand={brand} />
      <a href="#page" className="fixed top-2 left-2 z-50 not-focus:sr-only rounded-md bg-surface px-3 py-2">
        Skip to the page
      </a>
      <header className="border-b bg-surface">
        <div className={`${WIDTH} flex h-15 items-center gap-1`}>
          <Link href={portalPage("")} prefetch={false} className="min-w-0 max-sm:max-w-1/2">
            <Brand brand={brand} />
          </Link>
          <span aria-hidden className="mx-2.5 h-5 w-px shrink-0 rotate-15 bg-line-strong" />
          <span className="min-w-0 flex-1 truncate font-medium" title={visit.user ?? undefined}>
            {visit.customer.name}
          </span>
          {visit.reference_url && (
            <ButtonLink
              variant="ghost"
              icon={BookOpen}
              href={visit.reference_url}
              target="_blank"
              className="max-sm:hidden"
            >
              API reference
            </ButtonLink>
          )}
          <ThemeButton />
          <IconButton label="Sign out" icon={LogOut} onClick={signOut} className="-mr-2" />
        </div>
        <nav aria-label="Pages" className={`${WIDTH} -mb-px flex overflow-x-auto max-sm:justify-between sm:gap-6`}>
          {pages.map(({ page, label }) => (
            <Link
              key={page}
              href={portalPage(page)}
              prefetch={false}
              aria-current={page === current ? "page" : undefined}
              className="whitespace-nowrap border-transparent border-b-2 px-0.5 pt-2 pb-2.5 font-medium text-muted -outline-offset-2 hover:text-ink aria-[current]:border-ink aria-[current]:text-ink max-sm:text-[0.8125rem]"
            >
              {label}
            </Link>
          ))}
        </nav>
      </header>
      <main id="page" className={`${WIDTH} pt-6 pb-20 sm:pt-9`}>
        {here ? children : <NoSuchPage />}
      </main>
      <Toasts />
    </>
  );
}

export const NoSuchPage = () => (
  <Page title="Not found">
    <Card flush>
      <Empty icon={SearchX} title="This portal has no such page" />
    </Card>
  </Page>
);
