import { type DemandQuery, poolDemand } from "../../../db/queries/plans.ts";
import type { Queries } from "../../../db/session.ts";
import { sumOf } from "../../base/util/group.ts";
import { MINUTE } from "../../base/util/time.ts";

const MAX_NAMED = 20;

/**
 * About how many calls a limit would have refused, and whose. The rollups know only whole minutes, so this takes a
 * window as aligned to the clock, takes calls as spread evenly within a minute, and leaves burst out.
 */
export async function previewLimit(
  q: Queries,
  { limit, windowMs, ...query }: Omit<DemandQuery, "spanMs" | "allowance"> & { limit: number; windowMs: number },
) {
  const spanMs = Math.ceil(windowMs / MINUTE) * MINUTE;
  const demand = await poolDemand(q, { ...query, spanMs, allowance: Math.floor((limit * spanMs) / windowMs) });
  // A customer with a limit of its own is not touched by the plan's.
  const governed = demand.filter(({ overrides }) => overrides.pools[query.pool]?.limit === undefined);
  const affected = governed.filter(({ excess }) => excess > 0).sort((a, b) => b.excess - a.excess);
  return {
    calls: sumOf(governed, ({ calls }) => calls),
    refused: sumOf(governed, ({ refused }) => refused),
    would_refuse: sumOf(affected, ({ excess }) => excess),
    customers_affected: affected.length,
    customers: affected
      .slice(0, MAX_NAMED)
      .map(({ id, name, calls, excess }) => ({ id, name, calls, would_refuse: excess })),
  };
}
