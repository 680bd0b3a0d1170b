import { and, gte, lt, min, type SQL, sum } from "drizzle-orm";
import type { Queries } from "../session.ts";
import type { Tables } from "../tables/index.ts";
import { TRAFFIC_PERIODS } from "../tables/log.ts";
import { startOfStep } from "./activity.ts";
import { equalIfGiven } from "./paging.ts";
import { cappedTotal } from "./sums.ts";

export interface TrafficSpan {
  api?: string;
  since: number;
  until: number;
  stepMs: number;
}

type Period = (typeof TRAFFIC_PERIODS)[number];
type Piece = { table: Period["table"]; since: number; until: number };

/** Cuts a span into the longest whole periods that it holds, and shorter ones at its two ends. */
function piecesOf(since: number, until: number, [period, ...shorter]: readonly Period[]): Piece[] {
  if (!period || since >= until) return [];
  const { table, ms } = period;
  if (shorter.length === 0) return [{ table, since, until }];
  const [start, end] = [Math.ceil(since / ms) * ms, Math.floor(until / ms) * ms];
  if (start >= end) return piecesOf(since, until, shorter);
  return [...piecesOf(since, start, shorter), { table, since: start, until: end }, ...piecesOf(end, until, shorter)];
}

/** Runs a query on each piece of a span. A group that lies in several pieces has a row for each. */
async function overPieces<Row>(
  q: Queries,
  { api, since, until }: TrafficSpan,
  periods: readonly Period[],
  query: (table: Tables["traffic"], within: SQL | undefined) => Promise<Row[]>,
): Promise<Row[]> {
  const found: Row[][] = [];
  for (const piece of piecesOf(since, until, periods)) {
    const table = q.tables[piece.table];
    const within = and(gte(table.minute, piece.since), lt(table.minute, piece.until), equalIfGiven(table.api, api));
    found.push(await query(table, within));
  }
  return found.flat();
}

export const oldestMinute = async ({ db, tables: { traffic } }: Queries) =>
  (await db.select({ minute: min(traffic.minute) }).from(traffic))[0]?.minute ?? undefined;

export function trafficOverTime(q: Queries, span: TrafficSpan) {
  const periods = TRAFFIC_PERIODS.filter(({ ms }) => span.stepMs % ms === 0);
  return overPieces(q, span, periods, (table, within) => {
    const { minute, outcome, status, latencyBoundMs, calls } = table;
    const at = startOfStep(minute, span.stepMs);
    return q.db
      .select({ at, outcome, status, latencyBoundMs, calls: sum(calls).mapWith(Number) })
      .from(table)
      .where(within)
      .groupBy(at, outcome, status, latencyBoundMs);
  });
}

export const trafficByRoute = (q: Queries, span: TrafficSpan) =>
  overPieces(q, span, TRAFFIC_PERIODS, (table, within) => {
    const { api, route, outcome, status, calls, durationMs, price, unlogged } = table;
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
      .from(table)
      .where(within)
      .groupBy(api, route, outcome, status);
  });
