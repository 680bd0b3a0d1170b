import type { ChangeEvent, ComponentProps } from "react";
import { Field, formatCount, formatSpan, Input } from "@/components/ui";

interface PoolLimits {
  limit: number;
  burst: number | null;
  window_seconds: number;
  counts?: string[];
}

/** "min", "10 s", "h": what follows "per". */
const windowName = (seconds: number) =>
  seconds % 60 === 0 ? formatSpan(seconds * 1000).replace(/^1 /, "") : `${seconds} s`;

export const describePool = ({ limit, burst, window_seconds }: PoolLimits) =>
  `${formatCount(limit)} / ${windowName(window_seconds)}${burst === null ? "" : `, burst ${formatCount(burst)}`}`;

export const CountInput = (props: ComponentProps<"input">) => (
  <Input type="number" min={0} step={1} required {...props} />
);

export function PoolFields({ pool, onType }: { pool: PoolLimits; onType?(typed: Record<string, string>): void }) {
  const onChange = ({ target }: ChangeEvent<HTMLInputElement>) => onType?.({ [target.name]: target.value });
  return (
    <div className="grid grid-cols-2 gap-4">
      <Field
        label="Limit"
        hint={`${pool.counts ? `Of ${pool.counts.join(" + ")},` : "Calls"} per ${pool.window_seconds === 60 ? "minute" : windowName(pool.window_seconds)}.`}
      >
        <CountInput name="limit" defaultValue={pool.limit} onChange={onChange} />
      </Field>
      {!pool.counts && (
        <Field label="Burst" hint="Calls per second.">
          <CountInput
            name="burst"
            min={1}
            required={false}
            placeholder="No cap"
            defaultValue={pool.burst ?? ""}
            onChange={onChange}
          />
        </Field>
      )}
    </div>
  );
}

/** The counts among a form's values. One that was emptied is null. */
export const readCounts = (values: Record<string, string>) =>
  Object.fromEntries(Object.entries(values).map(([name, typed]) => [name, typed === "" ? null : Number(typed)]));
