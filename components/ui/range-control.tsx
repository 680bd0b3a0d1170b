import { Field, Input } from "./form";
import { formatMinute } from "./format";
import { Choices } from "./menu";
import { withStartTime } from "./range";
import { Form } from "./submit";
import type { Filters } from "./use-filters";

const RANGES = [
  { value: "15m", label: "Last 15 minutes" },
  { value: "1h", label: "Last hour" },
  { value: "6h", label: "Last 6 hours" },
  { value: "24h", label: "Last 24 hours" },
  { value: "7d", label: "Last 7 days" },
  { value: "30d", label: "Last 30 days" },
];

export function describeRange({ since, until }: Filters["values"]): string | undefined {
  const time = (text: string) => (Number.isNaN(Date.parse(text)) ? text : formatMinute(text));
  if (until) return since ? `${time(since)} to ${time(until)}` : `Until ${time(until)}`;
  return since && (RANGES.find(({ value }) => value === since)?.label ?? `Since ${time(since)}`);
}

/** As a datetime-local input wants it. */
function localInput(time: string | undefined): string | undefined {
  const date = new Date(time ?? "");
  if (Number.isNaN(date.getTime())) return undefined;
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

export function RangeControl({ values, set }: Pick<Filters, "values" | "set">) {
  const range = withStartTime(values);
  function apply({ since, until }: Record<string, string>) {
    if (since && until && since >= until) throw new Error("The end must be after the start.");
    set({ since: since && new Date(since).toISOString(), until: until && new Date(until).toISOString() });
  }
  return (
    <>
      <Choices label="Time" options={RANGES} value={values.since} onPick={(since) => set({ since, until: null })} />
      <div className="border-t p-3">
        <Form action="Apply" onSubmit={apply}>
          <Field label="From">
            <Input type="datetime-local" name="since" defaultValue={localInput(range.since)} />
          </Field>
          <Field label="To" hint="In your local time.">
            <Input type="datetime-local" name="until" defaultValue={localInput(range.until)} />
          </Field>
        </Form>
      </div>
    </>
  );
}
