"use client";

import { parseAsString, useQueryStates } from "nuqs";
import { useMemo } from "react";
import { MINUTE } from "@/lib/base/util/time";
import { parseDuration } from "@/lib/base/util/units";

export type FilterValues<Name extends string> = Partial<Record<Name, string>>;

export interface Filters<Name extends string = string> {
  /** As in the URL, where `since` may be a length of time such as "24h". For controls and links. */
  values: FilterValues<Name>;
  /** For the ops API: `since` is a time. */
  query: FilterValues<Name>;
  /** Whether the URL has any. */
  active: boolean;
  /** Whether the URL has this one, so that it is not a default. */
  given(name: string): boolean;
  set(changes: Partial<Record<Name, string | null>>): void;
  clear(): void;
}

/** Counted from a whole minute, so that it matches the rollups, and a figure the rows that it links to. */
function resolveSince(since: string | undefined): string | undefined {
  const span = since && parseDuration(since);
  if (!span) return since;
  return new Date(Math.max(0, Math.floor((Date.now() - span) / MINUTE + 1) * MINUTE)).toISOString();
}

/** Owns a page's filters, which live in the URL under the ops API's own names. */
export function useFilters<const Name extends string>(
  names: readonly Name[],
  defaults: FilterValues<NoInfer<Name>> = {},
): Filters<Name> {
  const [inUrl, setInUrl] = useQueryStates(Object.fromEntries(names.map((name) => [name, parseAsString])));
  const given = Object.entries(inUrl).filter(([, value]) => value);
  const values: FilterValues<Name> & { since?: string } = { ...defaults, ...Object.fromEntries(given) };
  // Fixed when it is chosen: a start that moved would make a new query of each minute, and lose the loaded pages.
  const since = useMemo(() => resolveSince(values.since), [values.since]);
  return {
    values,
    query: since ? { ...values, since } : values,
    active: given.length > 0,
    given: (name) => Boolean(inUrl[name]),
    set: (changes) => {
      setInUrl(
        Object.fromEntries(
          Object.entries<string | null | undefined>(changes).map(([name, value]) => [name, value || null]),
        ),
      );
    },
    clear: () => void setInUrl(null),
  };
}
