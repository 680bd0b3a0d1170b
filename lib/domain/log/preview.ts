import { callersOfPool, callsOnPool, type PoolOfPlan } from "../../../db/queries/replay.ts";
import type { Queries } from "../../../db/session.ts";
import { LocalCounters } from "../../base/limits/local.ts";
import type { Rule } from "../../base/limits/types.ts";
import { groupBy, sumOf } from "../../base/util/group.ts";
import { idBoundary, timeOfBoundary } from "../../base/util/ids.ts";
import { iso, MINUTE, minuteOf } from "../../base/util/time.ts";

const MAX_NAMED = 20;
/** How many calls are replayed, and how many of the log's rows are looked through for them. Past that, the period is shorter. */
const SCAN = { limit: 100_000, reach: 1_000_000 };

interface Preview extends PoolOfPlan {
  rule: Pick<Rule, "limit" | "burst" | "windowMs" | "window">;
  perApiKey: boolean;
  /** A whole minute. */
  since: number;
}

/** Which of a plan's logged calls a limit would have refused. They are put to the limiter itself, in their order. */
export async function previewLimit(q: Queries, { rule: proposed, perApiKey, since: wanted, ...ofPlan }: Preview) {
  const { pool } = ofPlan;
  const { rows, stoppedAt } = await callsOnPool(q, ofPlan, { ...SCAN, from: idBoundary("req", wanted) });
  const cutAt = rows.length === SCAN.limit ? rows.at(-1)?.at : stoppedAt && timeOfBoundary(stoppedAt);
  const since = cutAt ? minuteOf(cutAt) + MINUTE : wanted;
  const callsOf = groupBy(rows.filter(({ at }) => at >= since).reverse(), ({ customerId }) => customerId);

  const counters = new LocalCounters();
  const customers = (await callersOfPool(q, ofPlan, since))
    // A customer with a limit of its own is not touched by the plan's.
    .filter(({ overrides }) => overrides.pools[pool]?.limit === undefined)
    .map(({ id, name, overrides, counted }) => {
      const calls = callsOf.get(id) ?? [];
      const rule = { ...proposed, ...overrides.pools[pool], customerId: id, pool };
      const refusals = calls.filter(
        ({ at, apiKeyId }) => counters.admit({ ...rule, apiKeyId: perApiKey ? apiKeyId : null }, at).refusedBy,
      );
      const refused = calls.filter(({ outcome }) => outcome === "rate_limited").length;
      return {
        id,
        name,
        calls: calls.length,
        would_refuse: refusals.length,
        refused,
        unlogged: Math.max(0, counted - calls.length),
      };
    });

  const affected = customers
    .filter(({ would_refuse }) => would_refuse > 0)
    .sort((a, b) => b.would_refuse - a.would_refuse);
  const sum = (name: "calls" | "refused" | "would_refuse" | "unlogged") =>
    sumOf(customers, (customer) => customer[name]);
  return {
    calls: sum("calls"),
    refused: sum("refused"),
    would_refuse: sum("would_refuse"),
    unlogged: sum("unlogged"),
    shortened_to: cutAt ? iso(since) : null,
    customers_affected: affected.length,
    customers: affected
      .slice(0, MAX_NAMED)
      .map(({ id, name, calls, would_refuse }) => ({ id, name, calls, would_refuse })),
  };
}
