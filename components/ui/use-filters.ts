"use client";

import { usePathname } from "next/navigation";
import { parseAsString, useQueryStates } from "nuqs";
import { useEffect } from "react";
import { rememberFilters } from "./paths";

export type FilterValues<Name extends string> = Partial<Record<Name, string>>;

export interface Filters<Name extends string = string> {
  /** As in the URL, for controls, links and calls alike. `since` may be a length of time such as "24h". */
  values: FilterValues<Name>;
  /** Whether the URL has any. */
  active: boolean;
  /** Whether the URL has this one, so that it is not a default. */
  given(name: string): boolean;
  set(changes: Partial<Record<Name, string | null>>): void;
  clear(): void;
}

/** Owns a page's filters, which live in the URL under the ops API's own names. */
export function useFilters<const Name extends string>(
  names: readonly Name[],
  defaults: FilterValues<NoInfer<Name>> = {},
): Filters<Name> {
  const [inUrl, setInUrl] = useQueryStates(Object.fromEntries(names.map((name) => [name, parseAsString])));
  const given = Object.entries(inUrl).filter(([, value]) => value);
  const values: FilterValues<Name> = { ...defaults, ...Object.fromEntries(given) };
  const path = usePathname();
  useEffect(() => rememberFilters(path, inUrl), [path, inUrl]);
  return {
    values,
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
