import { describePool } from "@/components/plans/limit-fields";
import { Card, formatCount, humanize, Meter } from "@/components/ui";
import type { Output } from "./data";

interface LimitProps {
  name: string;
  /** What the limit is, in words. */
  terms: string;
  used: number;
  limit: number;
}

const Limit = ({ name, terms, used, limit }: LimitProps) => (
  <li className="grid grid-cols-1 gap-1.5">
    <p className="flex items-baseline justify-between gap-3">
      <span className="truncate font-medium">{name}</span>
      <span className="whitespace-nowrap tabular-nums">
        {formatCount(used)} <span className="text-muted">of {formatCount(limit)}</span>
      </span>
    </p>
    <Meter label={`${name} in use`} value={used} max={limit} text={null} />
    <p className="text-muted text-xs">{terms}</p>
  </li>
);

/** Each rate limit and quota, and how much of it is in use now. */
export function Limits({ account: { pools, quotas, concurrency } }: { account: Output<"GET /account"> }) {
  const hasRates = pools.length > 0 || concurrency !== null;
  const hasQuotas = Object.keys(quotas).length > 0;
  if (!hasRates && !hasQuotas) return null;
  const list = `grid grid-cols-1 gap-x-10 gap-y-4 ${hasRates && hasQuotas ? "" : "md:grid-cols-2"}`;
  return (
    <div className="grid grid-cols-1 gap-4 md:auto-cols-fr md:grid-flow-col md:grid-cols-none">
      {hasRates && (
        <Card title="Rate limits" description="In use in the current window.">
          <ul className={list}>
            {pools.map((pool, i) => (
              <Limit
                key={i}
                name={humanize(pool.pool) + (pool.api_key === null ? "" : ` · ${pool.api_key}`)}
                terms={`${humanize(pool.counts?.join(" and ") ?? "calls")}: ${describePool(pool)}`}
                used={pool.used}
                limit={pool.limit}
              />
            ))}
          </ul>
          {concurrency !== null && (
            <p className="text-muted text-xs">At most {formatCount(concurrency)} may run at once.</p>
          )}
        </Card>
      )}
      {hasQuotas && (
        <Card title="Quotas" description="With what work under way has reserved.">
          <ul className={list}>
            {Object.entries(quotas).map(([name, { limit, active, reserved, peak, per }]) => (
              <Limit
                key={name}
                name={humanize(name)}
                terms={per ? "Starts again each UTC month" : `This month's peak: ${formatCount(peak)}`}
                used={active + reserved}
                limit={limit}
              />
            ))}
          </ul>
        </Card>
      )}
    </div>
  );
}
