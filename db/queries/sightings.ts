import { and, desc, gte, lte, type SQL } from "drizzle-orm";
import type { Queries } from "../session.ts";
import { equalIfGiven } from "./paging.ts";
import { nameIs, statusIn } from "./request-filter.ts";
import type { RequestFilter } from "./requests.ts";
import { unindexed } from "./scan.ts";

export interface MinuteScan {
  /** The first and the last minute to look at. */
  first: number;
  last: number;
  limit: number;
  /** How many of the rollup's rows to look through, give or take a minute's. */
  reach: number;
}

type Rollup = Queries["tables"]["traffic" | "usage"];

/** The newest minutes with a matching row. Where `stoppedAt` is set, the minutes before it were not looked at. */
async function minutesWith({ db }: Queries, rollup: Rollup, matches: SQL | undefined, scan: MinuteScan) {
  const { minute } = rollup;
  const from = (first: number) => and(gte(minute, first), lte(minute, scan.last));
  const [edge] = await db
    .select({ minute })
    .from(rollup)
    .where(from(scan.first))
    .orderBy(desc(minute))
    .limit(1)
    .offset(scan.reach);
  const found = await db
    .selectDistinct({ minute })
    .from(rollup)
    .where(and(from(edge?.minute ?? scan.first), matches))
    .orderBy(desc(minute))
    .limit(scan.limit);
  const minutes = found.map((row) => row.minute);
  return { minutes, stoppedAt: minutes.length === scan.limit ? minutes.at(-1) : edge?.minute };
}

export function minutesOfTraffic(q: Queries, filter: RequestFilter, scan: MinuteScan) {
  const { traffic } = q.tables;
  const matches = unindexed(
    nameIs(traffic.api, filter.api),
    nameIs(traffic.route, filter.route),
    equalIfGiven(traffic.outcome, filter.outcome),
    statusIn(traffic.status, filter.status),
  );
  return minutesWith(q, traffic, matches, scan);
}

export function minutesOfUsage(q: Queries, filter: RequestFilter, scan: MinuteScan) {
  const { usage } = q.tables;
  const matches = unindexed(
    equalIfGiven(usage.pool, filter.pool),
    equalIfGiven(usage.customerId, filter.customer),
    equalIfGiven(usage.apiKeyId, filter.apiKey),
  );
  return minutesWith(q, usage, matches, scan);
}
