import { formatUtc, Meter, Money, useMoney } from "@/components/ui";

interface Credit {
  api: string;
  reserved: number;
  spent: number;
  spend_limit: number | null;
  expiring: { amount: number; expires_at: string }[];
}

const UTC_DAY = new Intl.DateTimeFormat("en", { dateStyle: "medium", timeZone: "UTC" });

/** In UTC, as months and statements are: in local time, an allowance would seem to end a day early. */
export function ExpiryTime({ at }: { at: string }) {
  return (
    <time dateTime={at} title={formatUtc(at)} className="whitespace-nowrap tabular-nums">
      {UTC_DAY.format(new Date(at))}, {at.slice(11, 16)} UTC
    </time>
  );
}

/** What of a balance expires when. */
export function ExpiringList({ credit: { api, expiring } }: { credit: Pick<Credit, "api" | "expiring"> }) {
  if (expiring.length === 0) return <p className="text-muted">None of the balance expires.</p>;
  const byTime = new Map<string, number>();
  for (const { amount, expires_at } of expiring) byTime.set(expires_at, (byTime.get(expires_at) ?? 0) + amount);
  return (
    // A long list scrolls, and a keyboard must be able to do that.
    <ul
      aria-label="Expiring credit"
      tabIndex={byTime.size > 6 ? 0 : undefined}
      className="grid max-h-48 gap-1.5 overflow-y-auto"
    >
      {[...byTime].map(([at, amount]) => (
        <li key={at} className="flex flex-wrap items-baseline justify-between gap-x-3">
          <span className="text-muted">
            {Date.parse(at) > Date.now() ? <ExpiryTime at={at} /> : "Once it is no longer reserved"}
          </span>
          <Money amount={amount} api={api} />
        </li>
      ))}
    </ul>
  );
}

/** This month's charges against the spend limit. Open reservations count towards it. */
export function SpendMeter({ credit: { api, spent, reserved, spend_limit: limit } }: { credit: Credit }) {
  const money = useMoney();
  if (limit === null) return null;
  return (
    <div className="grid grid-cols-1 gap-1.5">
      <Meter label="Spend against the limit" value={spent + reserved} max={limit} text={null} />
      <p className="text-muted text-xs">
        {money(spent, api)} spent this month
        {reserved > 0 && ` · ${money(reserved, api)} reserved`} · {money(Math.max(0, limit - spent - reserved), api)}{" "}
        left
      </p>
    </div>
  );
}
