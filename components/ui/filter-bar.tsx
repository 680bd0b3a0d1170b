"use client";

import { Plus, X } from "lucide-react";
import { Popover } from "radix-ui";
import { type ReactNode, useState } from "react";
import { Button } from "./button";
import { cx } from "./cx";
import { describeFilter, type FilterField, labelOf, toField } from "./filter-fields";
import { Field, Input } from "./form";
import { Choices } from "./menu";
import { RangeControl } from "./range-control";
import { useSite } from "./site";
import { Form } from "./submit";
import type { Filters } from "./use-filters";

/** These have the same place on every page: the last of them comes first. */
const LEADING = ["customer", "api", "since"];

interface FilterBarProps<Name extends string> {
  filters: Filters<Name>;
  fields: readonly (NoInfer<Name> | FilterField<NoInfer<Name>>)[];
  /** At the right end. */
  children?: ReactNode;
}

export function FilterBar<Name extends string>({ filters, fields, children }: FilterBarProps<Name>) {
  const site = useSite();
  const all: Filters = filters;
  const apis = site.apis.map(({ name }) => name);
  const routes = site.apis.flatMap(({ name, routes = [] }) => ((all.values.api ?? name) === name ? routes : []));
  const shown = fields
    .map(toField)
    .filter(({ name }) => name !== "api" || apis.length > 1 || all.values.api)
    .map((field) => (field.name === "api" ? { options: apis, ...field } : field))
    .map((field) =>
      field.name === "route" ? { suggestions: [...new Set(routes.map(({ route }) => route))], ...field } : field,
    )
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

function Chip({ field, filters }: { field: FilterField; filters: Filters }) {
  const [open, setOpen] = useState(false);
  const { name, options, suggestions, placeholder } = field;
  const label = labelOf(field);
  const site = useSite();
  const chosen = describeFilter(field, filters.values, site);
  const removable = filters.given(name) || (name === "since" && filters.given("until"));
  const set: Filters["set"] = (changes) => {
    filters.set(changes);
    setOpen(false);
  };
  const pick = (value: string | null) => set({ [name]: value, ...(name === "since" && { until: null }) });

  function control() {
    if (name === "since") return <RangeControl values={filters.values} set={set} />;
    if (name === "customer" && site.customers) return <site.customers.Picker api={filters.values.api} onPick={pick} />;
    const choices = options ?? suggestions;
    if (choices) {
      return (
        <Choices label={label} options={choices} takesText={!options} value={filters.values[name]} onPick={pick} />
      );
    }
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
