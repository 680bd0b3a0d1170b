"use client";

import { LogOut } from "lucide-react";
import Link from "next/link";
import { usePathname } from "next/navigation";
import { callOps, useActor } from "@/components/ops";
import { ChangePassword } from "@/components/team/change-password";
import { humanize, IconButton, pagePath, ThemeButton, toast } from "@/components/ui";
import { useSections } from "./navigation";

export function Sidebar({ onNavigate }: { onNavigate?(): void }) {
  const [, , current = ""] = usePathname().split("/");
  return (
    <div className="flex min-h-0 flex-1 flex-col">
      <nav aria-label="Pages" className="grid flex-1 content-start gap-4 overflow-y-auto p-3">
        {useSections().map(({ title, destinations }) => (
          <div key={title ?? ""} className="grid gap-px">
            {title && <p className="eyebrow px-2 pb-1">{title}</p>}
            {destinations.map(({ page, label, icon: Icon }) => (
              <Link
                key={page}
                href={pagePath(page)}
                prefetch={false}
                onClick={onNavigate}
                aria-current={page === current ? "page" : undefined}
                className="flex h-7.5 pointer-coarse:h-10 items-center gap-2.5 rounded-md px-2 hover:bg-neutral-soft aria-[current]:bg-accent-soft aria-[current]:font-medium aria-[current]:text-accent"
              >
                <Icon className="size-4 opacity-75" strokeWidth={1.75} />
                {label}
              </Link>
            ))}
          </div>
        ))}
      </nav>
      <Account />
    </div>
  );
}

function Account() {
  const actor = useActor();
  // A full load, so that nothing that this user read stays in memory.
  const signOut = () =>
    callOps("DELETE /session").then(
      () => location.assign(pagePath("sign-in")),
      ({ message }) => toast.error(message),
    );
  return (
    <div className="flex flex-wrap items-center border-t pt-3 pr-2 pb-1.5 pl-5 text-xs">
      <p className="w-full truncate pr-2 font-medium" title={actor?.name}>
        {actor?.name}
      </p>
      <p className="flex-1 text-muted">{humanize(actor?.role ?? "")}</p>
      <ThemeButton />
      <ChangePassword />
      <IconButton label="Sign out" icon={LogOut} onClick={signOut} />
    </div>
  );
}
