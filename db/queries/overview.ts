import { and, eq, gte, lt, type SQL, sum } from "drizzle-orm";
import type { PgTable } from "drizzle-orm/pg-core";
import type { Queries } from "../session.ts";
import { startOfStep } from "./activity.ts";
import { countUpTo } from "./counts.ts";
import { equalIfGiven } from "./paging.ts";
import { cappedTotal } from "./sums.ts";

export interface TrafficSpan {
  api?: string;
  since: number;
  until: number;
  stepMs: number;
}

const within = ({ tables: { traffic } }: Queries, { api, since, until }: TrafficSpan) =>
  and(gte(traffic.minute, since), lt(traffic.minute, until), equalIfGiven(traffic.api, api));

export const oldestMinute = async ({ db, tables: { traffic } }: Queries) =>
  (await db.select({ minute: traffic.minute }).from(traffic).orderBy(traffic.minute).limit(1))[0]?.minute;

export function trafficOverTime(q: Queries, span: TrafficSpan) {
  const { minute, outcome, status, latencyBoundMs, calls } = q.tables.traffic;
  const at = startOfStep(minute, span.stepMs);
  return q.db
    .select({ at, outcome, status, latencyBoundMs, calls: sum(calls).mapWith(Number) })
    .from(q.tables.traffic)
    .where(within(q, span))
    .groupBy(at, outcome, status, latencyBoundMs);
}

export function trafficByRoute(q: Queries, span: TrafficSpan) {
  const { api, route, outcome, status, calls, durationMs, price, unlogged } = q.tables.traffic;
  return q.db
    .select({
      api,
      route,
      outcome,
      status,
      calls: sum(calls).mapWith(Number),
      durationMs: sum(durationMs).mapWith(Number),
      price: cappedTotal(price),
      unlogged: sum(unlogged).mapWith(Number),
    })
    .from(q.tables.traffic)
    .where(within(q, span))
    .groupBy(api, route, outcome, status);
}

/** How far a new install has come. */
export async function firstSteps(q: Queries) {
  const { customers, traffic, apiKeys } = q.tables;
  const any = async (table: PgTable, where?: SQL) => (await countUpTo(q, 1, table, where)) > 0;
  const paying = eq(customers.trial, false);
  const [keyed] = await q.db
    .select({ id: apiKeys.id })
    .from(apiKeys)
    .innerJoin(customers, eq(customers.id, apiKeys.customerId))
    .where(paying)
    .limit(1);
  return {
    request: await any(traffic, eq(traffic.outcome, "executed")),
    customer: await any(customers, paying),
    apiKey: keyed !== undefined,
  };
}
