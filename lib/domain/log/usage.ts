import { listApiKeys } from "../../../db/queries/api-keys.ts";
import {
  busiestMinutes,
  customersSeen,
  customersWithIds,
  type MinutePosition,
  minuteAfterSkipping,
  refusalsOverTime,
  type UsageFilter,
  usageMinutes,
  usageOfCustomers,
} from "../../../db/queries/usage.ts";
import type { Queries } from "../../../db/session.ts";
import { groupBy } from "../../base/util/group.ts";
import { iso, SECOND } from "../../base/util/time.ts";
import { stepsOf } from "./steps.ts";

const MAX_IDLE_API_KEYS = 200;

/** Customers who have called since `since`, with what each API key did. One that the filter names is there anyway. */
export async function recentCallers(q: Queries, args: UsageFilter & { from?: string; limit: number }) {
  const { customer: named, api, since, until, refused } = args;
  const customers =
    named === undefined
      ? await customersSeen(q, args, args.from, args.limit)
      : (await customersWithIds(q, [named])).filter((customer) => (api ?? customer.api) === customer.api);
  const ids = customers.map(({ id }) => id);
  const seen = groupBy(await usageOfCustomers(q, ids, { since, until, refused }), ({ customerId }) => customerId);
  const apiKeys =
    named === undefined
      ? []
      : await listApiKeys(q, { customerId: named, active: true, now: since, limit: MAX_IDLE_API_KEYS });
  return customers.map((customer) => ({ customer, seen: seen.get(customer.id) ?? [], apiKeys }));
}

/** A page of minutes, read a few at a time, so that its cost does not grow with the span. */
export async function usageByMinute(q: Queries, args: UsageFilter & { before?: MinutePosition; limit: number }) {
  const { before, limit } = args;
  const rows: Awaited<ReturnType<typeof usageMinutes>> = [];
  let until = before ? before[0] + 1 : args.until;
  while (rows.length < limit) {
    const oldest = await minuteAfterSkipping(q, { ...args, until }, limit);
    rows.push(...(await usageMinutes(q, { ...args, since: oldest ?? args.since, until }, before, limit - rows.length)));
    if (oldest === undefined) break;
    until = oldest;
  }
  return { rows, customers: await customersWithIds(q, [...new Set(rows.map(({ customerId }) => customerId))]) };
}

/** For a chart. All customers' admitted calls would be too many rows to read, so without one it has refusals alone. */
export async function usageHistory(q: Queries, filter: UsageFilter & { until: number }) {
  const { stepMs, starts } = await stepsOf(q, filter);
  const refusals = await refusalsOverTime(q, filter, stepMs);
  const busiest = filter.customer === undefined ? null : await busiestMinutes(q, filter, stepMs);
  const points = starts.map((start) => {
    const { windowRefusals = 0, burstRefusals = 0 } = refusals.find(({ at }) => at === start) ?? {};
    return {
      at: iso(start),
      busiest_minute: busiest && (busiest.find(({ at }) => at === start)?.admitted ?? 0),
      window_refusals: windowRefusals,
      burst_refusals: burstRefusals,
    };
  });
  return { step_seconds: stepMs / SECOND, points };
}
