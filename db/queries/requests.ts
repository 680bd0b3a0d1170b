import { and, count, desc, eq, getTableColumns, gt, inArray, ne, type SQL, sql, sum } from "drizzle-orm";
import type { Queries } from "../session.ts";
import type { RequestRow } from "../tables/index.ts";
import type { Outcome } from "../vocabulary.ts";
import { equalIfGiven, withinPage } from "./paging.ts";
import { nameIs, type StatusRanges, soleStatus, statusIn } from "./request-filter.ts";
import { type Scan, type Span, scanBack, unindexed } from "./scan.ts";

export interface RequestFilter {
  api?: string;
  customer?: string;
  apiKey?: string;
  route?: string;
  pool?: string;
  key?: string;
  outcome?: Outcome;
  status?: StatusRanges;
  operation?: string;
}

/** The condition of the index `requests_by_failure`. */
export const IS_FAILURE = sql`status >= 400`;

/** All customers together have fewer of these than a busy one has calls. */
const SELDOM: Outcome[] = ["cut", "conflict", "in_progress", "outcome_unknown", "error"];

/** The narrowest index that the filter can use. A partial index needs its own condition repeated, as a literal. */
function indexedPart({ db, tables: { requests, apiKeys } }: Queries, filter: RequestFilter): SQL | undefined {
  const { operation, customer, apiKey, outcome } = filter;
  const status = soleStatus(filter.status);
  if (operation !== undefined) return eq(requests.operationId, operation);
  const byOutcome = outcome && outcome !== "executed" && and(eq(requests.outcome, outcome), sql`outcome <> 'executed'`);
  if (byOutcome && SELDOM.includes(outcome)) return byOutcome;
  if (customer !== undefined) {
    const isFailure = filter.status?.length && filter.status.every(([first]) => first >= 400);
    return and(eq(requests.customerId, customer), isFailure ? IS_FAILURE : undefined);
  }
  if (apiKey !== undefined) {
    const owner = db.select({ id: apiKeys.customerId }).from(apiKeys).where(eq(apiKeys.id, apiKey));
    return sql`${requests.customerId} = (${owner.getSQL()})`;
  }
  if (byOutcome) return byOutcome;
  if (status !== undefined && status >= 300) return and(eq(requests.status, status), sql`status >= 300`);
  return undefined;
}

export function findRequests(q: Queries, filter: RequestFilter, scan: Scan) {
  const { requests } = q.tables;
  const matches = unindexed(
    nameIs(requests.api, filter.api),
    equalIfGiven(requests.customerId, filter.customer),
    equalIfGiven(requests.apiKeyId, filter.apiKey),
    nameIs(requests.route, filter.route),
    equalIfGiven(requests.pool, filter.pool),
    equalIfGiven(requests.key, filter.key),
    equalIfGiven(requests.outcome, filter.outcome),
    statusIn(requests.status, filter.status),
  );
  return scanBack(q, { id: requests.id, indexed: indexedPart(q, filter) }, scan, (where, limit) =>
    q.db.select().from(requests).where(and(where, matches)).orderBy(desc(requests.id)).limit(limit),
  );
}

export async function requestById({ db, tables: { requests } }: Queries, id: string) {
  return (await db.select().from(requests).where(eq(requests.id, id)))[0];
}

/** The charges that name these requests, and their refunds. */
export async function entriesOfRequests({ db, tables: { ledger } }: Queries, ids: string[]) {
  return ids.length === 0 ? [] : db.select().from(ledger).where(inArray(ledger.requestId, ids));
}

export async function customerNames({ db, tables: { customers } }: Queries, ids: (string | null)[]) {
  const { id, name, api } = customers;
  const wanted = [...new Set(ids)].filter((one) => one !== null);
  const rows = wanted.length === 0 ? [] : await db.select({ id, name, api }).from(customers).where(inArray(id, wanted));
  return new Map(rows.map((row) => [row.id, row]));
}

/** What the request log and the dashboard show of a job. */
export async function jobSummary({ db, tables: { jobs } }: Queries, id: string) {
  const { result, attemptLog, ...columns } = getTableColumns(jobs);
  return (await db.select(columns).from(jobs).where(eq(jobs.id, id)))[0];
}

export interface WindowOfCalls extends Span {
  customerId: string;
  /** Where each API key has a window of its own. */
  apiKeyId?: string;
  pool: string;
}

/** The calls that a pool admitted in a window, by API key and outcome. It counts the newest `reach` of them. */
export function admittedCalls({ db, tables: { requests, apiKeys } }: Queries, window: WindowOfCalls, reach: number) {
  const calls = db
    .select({ apiKeyId: requests.apiKeyId, outcome: requests.outcome })
    .from(requests)
    .where(
      and(
        eq(requests.customerId, window.customerId),
        withinPage(requests.id, window),
        eq(requests.pool, window.pool),
        equalIfGiven(requests.apiKeyId, window.apiKeyId),
        ne(requests.outcome, "rate_limited"),
      ),
    )
    .orderBy(desc(requests.id))
    .limit(reach)
    .as("calls");
  return db
    .select({ apiKeyId: calls.apiKeyId, hint: apiKeys.hint, outcome: calls.outcome, calls: count() })
    .from(calls)
    .leftJoin(apiKeys, eq(apiKeys.id, calls.apiKeyId))
    .groupBy(calls.apiKeyId, apiKeys.hint, calls.outcome)
    .orderBy(desc(count()), calls.apiKeyId, calls.outcome)
    .limit(100);
}

/** How many of a minute's calls got no row in the log. */
export async function unloggedCalls({ db, tables: { traffic } }: Queries, minute: number) {
  const [row] = await db
    .select({ calls: sum(traffic.unlogged) })
    .from(traffic)
    .where(and(eq(traffic.minute, minute), gt(traffic.unlogged, 0)));
  return Number(row?.calls ?? 0);
}

export async function setOutcome(
  { db, tables: { requests } }: Queries,
  { id, outcome, error }: Pick<RequestRow, "id" | "outcome" | "error">,
) {
  await db.update(requests).set({ outcome, error }).where(eq(requests.id, id));
}
