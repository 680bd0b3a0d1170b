"use client";

import { Plus, X } from "lucide-react";
import { Popover } from "radix-ui";
import { type ReactNode, useState } from "react";
import { Button } from "./button";
import { cx } from "./cx";
import { Form } from "./dialog";
import { Field, Input, type Option, toOption } from "./form";
import { formatMinute, humanize } from "./format";
import { Choices } from "./menu";
import { type Site, useSite } from "./site";
import type { Filters } from "./use-filters";
import { shortId } from "./values";

export interface FilterField<Name extends string = string> {
  /** `api`, `customer` and `since` (a time range, with `until`) have controls of their own. */
  name: Name;
  label?: string;
  /** Without these, it takes text. */
  options?: readonly Option[];
  placeholder?: string;
}

/** Options for a list of names such as OUTCOMES. */
export const optionsOf = (names: readonly string[]) => names.map((value) => ({ value, label: humanize(value) }));

const LABELS: Record<string, string> = { api: "API", api_key: "API key", key: "Idempotency key", since: "Time" };

/** These have the same place on every page: the last of them comes first. */
const LEADING = ["customer", "api", "since"];

const RANGES = [
  { value: "15m", label: "Last 15 minutes" },
  { value: "1h", label: "Last hour" },
  { value: "6h", label: "Last 6 hours" },
  { value: "24h", label: "Last 24 hours" },
  { value: "7d", label: "Last 7 days" },
  { value: "30d", label: "Last 30 days" },
];

interface FilterBarProps<Name extends string> {
  filters: Filters<Name>;
  fields: readonly (NoInfer<Name> | FilterField<NoInfer<Name>>)[];
  /** At the right end. */
  children?: ReactNode;
}

export function FilterBar<Name extends string>({ filters, fields, children }: FilterBarProps<Name>) {
  const apis = useSite().apis.map(({ name }) => name);
  const all: Filters = filters;
  const shown = fields
    .map((field): FilterField => (typeof field === "string" ? { name: field } : field))
    .filter(({ name }) => name !== "api" || apis.length > 1 || all.values.api)
    .map((field) => (field.name === "api" ? { options: apis, ...field } : field))
    .sort((a, b) => LEADING.indexOf(b.name) - LEADING.indexOf(a.name));
  return (
    <search aria-label="Filters" className="flex flex-wrap items-center gap-1.5">
      {shown.map((field) => (
        <Chip key={field.name} field={field} filters={all} />
      ))}
      {filters.active && (
        <Button variant="ghost" size="sm" onClick={filters.clear}>
          Clear filters
        </Button>
      )}
      {children && <div className="flex flex-wrap items-center gap-2 sm:ml-auto">{children}</div>}
    </search>
  );
}

function describeRange({ since, until }: Filters["values"]): string | undefined {
  const time = (text: string) => (Number.isNaN(Date.parse(text)) ? text : formatMinute(text));
  if (until) return since ? `${time(since)} to ${time(until)}` : `Until ${time(until)}`;
  return since && (RANGES.find(({ value }) => value === since)?.label ?? `Since ${time(since)}`);
}

function describe({ name, options }: FilterField, values: Filters["values"], { customers }: Site): ReactNode {
  if (name === "since") return describeRange(values);
  const value = values[name];
  if (!value) return undefined;
  if (name === "customer" && customers) return <customers.Name id={value} />;
  return options?.map(toOption).find((option) => option.value === value)?.label ?? shortId(value);
}

function Chip({ field, filters }: { field: FilterField; filters: Filters }) {
  const [open, setOpen] = useState(false);
  const { name, options, placeholder, label = LABELS[name] ?? humanize(name) } = field;
  const site = useSite();
  const chosen = describe(field, filters.values, site);
  const removable = filters.given(name) || (name === "since" && filters.given("until"));
  const set: Filters["set"] = (changes) => {
    filters.set(changes);
    setOpen(false);
  };
  const pick = (value: string | null) => set({ [name]: value, ...(name === "since" && { until: null }) });

  function control() {
    if (name === "since")
      return <RangeControl query={filters.query} value={filters.values.since} pick={pick} set={set} />;
    if (name === "customer" && site.customers) return <site.customers.Picker api={filters.values.api} onPick={pick} />;
    if (options) return <Choices label={label} options={options} value={filters.values[name]} onPick={pick} />;
    return (
      <div className="p-3">
        <Form action="Apply" onSubmit={({ value = "" }) => pick(value.trim())}>
          <Field label={label}>
            <Input name="value" defaultValue={filters.values[name]} placeholder={placeholder} />
          </Field>
        </Form>
      </div>
    );
  }

  return (
    <Popover.Root open={open} onOpenChange={setOpen}>
      <span
        className={cx(
          "inline-flex h-7 max-w-full items-center rounded-md border border-line-strong font-medium text-muted text-xs",
          chosen ? "bg-surface" : "border-dashed hover:bg-sunken",
        )}
      >
        <Popover.Trigger
          aria-label={`Filter by ${label}`}
          className="flex h-full min-w-0 items-center gap-1.5 whitespace-nowrap rounded-md px-2"
        >
          {!chosen && <Plus className="size-3" />}
          {label}
          {chosen && <span className="max-w-56 truncate text-accent">{chosen}</span>}
        </Popover.Trigger>
        {removable && (
          <button
            type="button"
            aria-label={`Remove the ${label} filter`}
            onClick={() => pick(null)}
            className="h-full rounded-r-md border-l px-1.5 hover:bg-sunken"
          >
            <X className="size-3" />
          </button>
        )}
      </span>
      <Popover.Portal>
        <Popover.Content
          aria-label={label}
          align="start"
          sideOffset={4}
          collisionPadding={12}
          className="z-50 max-h-(--radix-popover-content-available-height) w-72 overflow-y-auto rounded-lg border bg-surface shadow-float"
        >
          {control()}
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

/** As a datetime-local input wants it. */
function localInput(time: string | undefined): string | undefined {
  const date = new Date(time ?? "");
  if (Number.isNaN(date.getTime())) return undefined;
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

function RangeControl({
  query,
  value,
  pick,
  set,
}: Pick<Filters, "query" | "set"> & { value?: string; pick(value: string): void }) {
  function apply({ since, until }: Record<string, string>) {
    if (since && until && since >= until) throw new Error("The end must be after the start.");
    set({ since: since && new Date(since).toISOString(), until: until && new Date(until).toISOString() });
  }
  return (
    <>
      <Choices label="Time" options={RANGES} value={value} onPick={pick} />
      <div className="border-t p-3">
        <Form action="Apply" onSubmit={apply}>
          <Field label="From">
            <Input type="datetime-local" name="since" defaultValue={localInput(query.since)} />
          </Field>
          <Field label="To" hint="In your local time.">
            <Input type="datetime-local" name="until" defaultValue={localInput(query.until)} />
          </Field>
        </Form>
      </div>
    </>
  );
}
