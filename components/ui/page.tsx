import { ChevronLeft } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { cx } from "./cx";
import { withLastFilters } from "./paths";

interface PageProps {
  title: ReactNode;
  description?: ReactNode;
  /** The list that this page's item belongs to. */
  back?: { href: string; label: string };
  /** Beside the title. */
  badges?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

/** A page's header, and even spacing for what follows it. */
export function Page({ title, description, back, badges, actions, children }: PageProps) {
  return (
    <div className="grid grid-cols-1 gap-4">
      <header className="flex flex-wrap items-end justify-between gap-x-6 gap-y-3 pb-1">
        <div className="min-w-0 flex-1 basis-72">
          {back && (
            <Link
              href={withLastFilters(back.href)}
              className="eyebrow -ml-1 inline-flex h-6 items-center hover:text-ink"
            >
              <ChevronLeft className="size-3.5" />
              {back.label}
            </Link>
          )}
          <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
            <h1 className="wrap-anywhere font-semibold text-xl tracking-tight">{title}</h1>
            {badges}
          </div>
          {description && <div className="mt-1 max-w-3xl text-muted">{description}</div>}
        </div>
        {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
      </header>
      {children}
    </div>
  );
}

interface CardProps {
  title?: string;
  description?: ReactNode;
  actions?: ReactNode;
  /** No padding: for a table or a list that runs from edge to edge. */
  flush?: boolean;
  className?: string;
  children: ReactNode;
}

export function Card({ title, description, actions, flush, className, children }: CardProps) {
  return (
    <section
      aria-label={title}
      data-card
      className={cx("min-w-0 overflow-clip rounded-lg border bg-surface", className)}
    >
      {title && (
        <header className="flex min-h-11 flex-wrap items-center justify-between gap-x-4 gap-y-2 border-b px-4 py-2">
          <div className="min-w-0 flex-1 basis-40">
            <h2 className="wrap-anywhere font-semibold">{title}</h2>
            {description && <p className="text-muted text-xs">{description}</p>}
          </div>
          {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
        </header>
      )}
      {flush ? children : <div className="grid grid-cols-1 gap-3 p-4">{children}</div>}
    </section>
  );
}

/** A detail page's body: the story, and its facts beside it, or below on a narrow screen. */
export function Split({ aside, children }: { aside: ReactNode; children: ReactNode }) {
  return (
    <div className="grid grid-cols-1 items-start gap-4 xl:grid-cols-[minmax(0,1fr)_26rem]">
      <div className="grid grid-cols-1 gap-4">{children}</div>
      <div className="grid grid-cols-1 gap-4">{aside}</div>
    </div>
  );
}
