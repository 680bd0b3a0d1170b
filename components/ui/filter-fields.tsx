import type { ReactNode } from "react";
import { type Option, toOption } from "./form";
import { humanize } from "./format";
import { describeRange } from "./range-control";
import type { Site } from "./site";
import type { Filters } from "./use-filters";
import { shortId } from "./values";

export interface FilterField<Name extends string = string> {
  /** `api`, `customer` and `since` (a time range, with `until`) have controls of their own. */
  name: Name;
  label?: string;
  /** Without these, it takes text. */
  options?: readonly Option[];
  /** Values to offer, where any other may be typed too. A `route` gets the config's by itself. */
  suggestions?: readonly Option[];
  placeholder?: string;
}

/** Options for a list of names such as OUTCOMES. */
export const optionsOf = (names: readonly string[]) => names.map((value) => ({ value, label: humanize(value) }));

const LABELS: Record<string, string> = { api: "API", api_key: "API key", key: "Idempotency key", since: "Time" };

export const toField = (field: string | FilterField): FilterField =>
  typeof field === "string" ? { name: field } : field;

export const labelOf = ({ name, label }: FilterField) => label ?? LABELS[name] ?? humanize(name);

/** A filter's value as people read it. Undefined if it has none. */
export function describeFilter(
  { name, suggestions, options = suggestions }: FilterField,
  values: Filters["values"],
  { customers }: Site,
): ReactNode {
  if (name === "since") return describeRange(values);
  const value = values[name];
  if (!value) return undefined;
  if (name === "customer" && customers) return <customers.Name id={value} />;
  return options?.map(toOption).find((option) => option.value === value)?.label ?? shortId(value);
}
