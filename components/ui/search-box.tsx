"use client";

import { Input } from "./form";
import type { Filters } from "./use-filters";

/** Narrows a list as one types, through its filter `q`. Debounce that before it goes to the ops API. */
export function SearchBox({ filters, label }: { filters: Pick<Filters<"q">, "values" | "set">; label: string }) {
  return (
    <Input
      type="search"
      aria-label={label}
      placeholder={label}
      maxLength={255}
      value={filters.values.q ?? ""}
      onChange={({ target }) => filters.set({ q: target.value })}
      className="h-7 min-w-52 sm:w-64"
    />
  );
}
