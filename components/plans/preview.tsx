"use client";

import { CustomerLink, type OpsOutput, useOps } from "@/components/ops";
import { cx, formatCount, formatMinute, humanize, plural, useDebounced } from "@/components/ui";

const MAX_LISTED = 5;

type Replay = OpsOutput<"GET /plans/:api/:plan/pools/:pool/preview">;

/** What the limit that is being typed would have done to the last day's calls. */
export function Preview({
  limit: typed,
  burst: typedBurst,
  ...pool
}: Record<"api" | "plan" | "pool" | "limit" | "burst", string>) {
  const limit = useDebounced(typed, 250);
  const burst = useDebounced(typedBurst, 250);
  const enabled = /^\d{1,12}$/.test(limit);
  const { data, error, isPlaceholderData } = useOps(
    "GET /plans/:api/:plan/pools/:pool/preview",
    { ...pool, limit, burst: burst || 0 },
    { enabled, keepPrevious: true, refreshMs: false },
  );
  const replay = enabled ? data : undefined;
  const waiting = enabled ? "Looking at the last 24 hours…" : "Enter a limit to see what it would have refused.";
  return (
    <div
      aria-live="polite"
      aria-busy={typed !== limit || typedBurst !== burst || isPlaceholderData}
      className={cx(
        "grid grid-cols-1 gap-2 rounded-md px-3 py-2.5",
        replay?.would_refuse ? "bg-warn-soft" : "bg-sunken",
      )}
    >
      {replay ? <Findings {...replay} /> : (error?.message ?? waiting)}
    </div>
  );
}

function Findings({ calls, refused, would_refuse, customers, customers_affected, unlogged, shortened_to }: Replay) {
  const period = shortened_to ? `since ${formatMinute(shortened_to)}` : "in the last 24 hours";
  if (calls === 0) return `This limit governed no calls ${period}.`;
  const unlisted = customers_affected - MAX_LISTED;
  return (
    <>
      <p>
        {humanize(period)} this would have refused{" "}
        <strong className="font-semibold">
          {would_refuse > 0 ? `${unlogged > 0 ? "at least " : ""}${formatCount(would_refuse)}` : "none"}
        </strong>{" "}
        of {plural(calls, "call")}.
      </p>
      {customers.length > 0 && (
        <ul aria-label="Whose calls" className="grid grid-cols-1 gap-1">
          {customers.slice(0, MAX_LISTED).map(({ id, name, calls, would_refuse }) => (
            <li key={id} className="flex justify-between gap-3">
              <span className="truncate">
                <CustomerLink id={id} name={name} />
              </span>
              <span className="whitespace-nowrap tabular-nums">
                {formatCount(would_refuse)} of {formatCount(calls)}
              </span>
            </li>
          ))}
          {unlisted > 0 && <li className="text-muted">and {plural(unlisted, "more customer")}</li>}
        </ul>
      )}
      <p className="text-muted text-xs">
        The limit at the time refused {formatCount(refused)}.{" "}
        {shortened_to && " A whole day has too many calls to replay."}
        {unlogged > 0 &&
          ` Another ${plural(unlogged, "call")} came in a flood and were not logged, so this is an estimate.`}
      </p>
    </>
  );
}
