import { apiKeyById } from "../../../db/queries/customers.ts";
import { findRequests, type RequestFilter } from "../../../db/queries/requests.ts";
import type { Found, Scan } from "../../../db/queries/scan.ts";
import { minutesOfTraffic, minutesOfUsage } from "../../../db/queries/sightings.ts";
import type { Queries } from "../../../db/session.ts";
import type { RequestRow } from "../../../db/tables/index.ts";
import { idBoundary, timeOfBoundary } from "../../base/util/ids.ts";
import { MINUTE, minuteOf } from "../../base/util/time.ts";

/** A rollup is searched in its primary key alone, where this many rows cost about as much as one of the log's. */
const ROLLUP_ROWS_PER_ROW = 4;
const MAX_MINUTES = 50;

/** The spans of time in which matching calls can lie, newest first. With `stoppedAt`, earlier times are unknown. */
interface Leads {
  spans: [start: number, end: number][];
  stoppedAt?: number;
}

/**
 * Lists requests, newest first. Where a plain scan pauses, it skips to the times at which the filter's values are known
 * to occur. The plain scan comes first because that knowledge lags the log by a second.
 */
export async function searchRequests(q: Queries, filter: RequestFilter, scan: Scan): Promise<Found<RequestRow>> {
  const { rows, stoppedAt: pausedAt } = await findRequests(q, filter, scan);
  const leads = pausedAt === null ? undefined : await findLeads(q, filter, scan, pausedAt);
  if (pausedAt === null || !leads) return { rows, stoppedAt: pausedAt };

  const boundary = (time: number) => later(idBoundary("req", time), scan.from ?? "");
  let position = pausedAt;
  for (const [start, end] of leads.spans) {
    const span = { from: boundary(start), before: earlier(position, boundary(end)) };
    if (span.from >= span.before) continue;
    // The first lead has a whole reach, and the others share one.
    const reach = position === pausedAt ? scan.reach : Math.ceil(scan.reach / leads.spans.length);
    const found = await findRequests(q, filter, { ...span, limit: scan.limit - rows.length, reach });
    rows.push(...found.rows);
    if (found.stoppedAt !== null || rows.length === scan.limit) return { rows, stoppedAt: found.stoppedAt };
    position = earlier(position, span.from);
  }
  return { rows, stoppedAt: leads.stoppedAt === undefined ? null : earlier(position, boundary(leads.stoppedAt)) };
}

const earlier = (a: string, b: string) => (a < b ? a : b);
const later = (a: string, b: string) => (a > b ? a : b);

/** Undefined if nothing but the log knows of the filter's values. */
async function findLeads(q: Queries, filter: RequestFilter, scan: Scan, before: string): Promise<Leads | undefined> {
  const { api, route, outcome, status, pool, apiKey } = filter;
  const first = scan.from === undefined ? 0 : minuteOf(timeOfBoundary(scan.from));
  const last = minuteOf(timeOfBoundary(before));
  const range = { first, last, limit: MAX_MINUTES, reach: scan.reach * ROLLUP_ROWS_PER_ROW };

  if (pool !== undefined && route === undefined) {
    // Usage counts a call when it is admitted, which can be in the minute after it arrived.
    const { minutes, stoppedAt } = await minutesOfUsage(q, filter, { ...range, last: last + MINUTE });
    return { spans: minutes.map((minute) => [minute - MINUTE, minute + MINUTE]), stoppedAt };
  }
  if (apiKey !== undefined && route === undefined) {
    const key = await apiKeyById(q, apiKey);
    if (!key) return { spans: [] };
    // A use is noted once a minute. Once the key has ended its calls are refused, and those can come at any time.
    const mayHaveEnded = (key.revokedAt ?? key.expiresAt) !== null;
    return {
      spans: [[key.createdAt - MINUTE, (mayHaveEnded ? last : (key.lastUsedAt ?? key.createdAt)) + 2 * MINUTE]],
    };
  }
  if ((api ?? route ?? outcome ?? status) === undefined) return undefined;
  const { minutes, stoppedAt } = await minutesOfTraffic(q, filter, range);
  return { spans: minutes.map((minute) => [minute, minute + MINUTE]), stoppedAt };
}
