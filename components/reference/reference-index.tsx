import { ChevronRight } from "lucide-react";
import type { Listed } from "@/lib/reference/types";

export function ReferenceIndex({ entries }: { entries: Listed[] }) {
  return (
    <main className="mx-auto grid max-w-2xl grid-cols-1 gap-3 px-4 py-12 sm:py-24">
      <h1 className="font-semibold text-3xl tracking-tight">API reference</h1>
      <p className="text-base text-muted">Each API's routes, retry rules, limits and errors.</p>
      <ul className="mt-3 divide-y overflow-clip rounded-lg border bg-surface">
        {entries.map(({ name, title, path }) => (
          <li key={name}>
            <a
              href={`/reference/${name}`}
              className="flex items-center gap-3 px-4 py-3 -outline-offset-2 hover:bg-sunken/60"
            >
              <span className="wrap-anywhere flex-1 font-medium">{title}</span>
              <code className="wrap-anywhere text-muted">{path}</code>
              <ChevronRight className="size-4 shrink-0 text-muted" />
            </a>
          </li>
        ))}
      </ul>
    </main>
  );
}
