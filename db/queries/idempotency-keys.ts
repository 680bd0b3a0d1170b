import { and, desc, eq, getTableColumns, gt, inArray, isNotNull, isNull, or, type SQL, sql } from "drizzle-orm";
import type { Queries } from "../session.ts";
import type { OperationState } from "../vocabulary.ts";
import { equalIfGiven, withinPage } from "./paging.ts";
import { type Scan, type Span, scanBack, unindexed } from "./scan.ts";

export interface KeyFilter {
  ids?: string[];
  api?: string;
  customer?: string;
  key?: string;
  route?: string;
  state?: OperationState;
  status?: number;
}

/** An operation without its request and its answer, which can be large. */
function summaryColumns({ tables: { operations } }: Queries) {
  const { request, requestBody, answerHeaders, answerBody, ...columns } = getTableColumns(operations);
  return columns;
}

export type OperationSummary = NonNullable<Awaited<ReturnType<typeof operationSummary>>>;

export async function operationSummary(q: Queries, id: string) {
  const { operations } = q.tables;
  const columns = {
    ...summaryColumns(q),
    hasRequest: sql`${operations.request} is not null`.mapWith(Boolean),
    hasAnswer: sql`${operations.answerBody} is not null`.mapWith(Boolean),
  };
  return (await q.db.select(columns).from(operations).where(eq(operations.id, id)))[0];
}

/** The same test as `isBound` in lib/domain/operations/states.ts. */
const isBound = ({ tables: { operations } }: Queries, now: number) =>
  and(
    or(isNotNull(operations.scopeHash), isNotNull(operations.onceHash)),
    or(
      gt(operations.expiresAt, now),
      sql`${operations.state} in ('running', 'held')`,
      and(isNotNull(operations.jobId), isNotNull(operations.reserved)),
      and(isNotNull(operations.onceHash), isNull(operations.keepUntil)),
    ),
  );

/** The narrowest index that the filter can use. A partial index needs its own condition repeated, as a literal. */
function indexedPart(
  { db, tables: { operations } }: Queries,
  { ids, key, state, customer }: KeyFilter,
): SQL | undefined {
  if (ids !== undefined) return inArray(operations.id, ids);
  if (key !== undefined) return eq(operations.key, key);
  if (state === "running") {
    // As a subquery, or a planner would rather walk every row in the order of the list.
    const leased = db.select({ id: operations.id }).from(operations).where(sql`lease_until > 0`);
    return inArray(operations.id, leased);
  }
  const isRare = sql`state <> 'running' and state <> 'completed'`;
  if (state && state !== "completed") return and(eq(operations.state, state), isRare);
  return equalIfGiven(operations.customerId, customer);
}

const matches = (q: Queries, filter: KeyFilter, now: number) => {
  const { operations } = q.tables;
  return unindexed(
    equalIfGiven(operations.api, filter.api),
    equalIfGiven(operations.key, filter.key),
    equalIfGiven(operations.customerId, filter.customer),
    equalIfGiven(operations.route, filter.route),
    equalIfGiven(operations.state, filter.state),
    equalIfGiven(operations.status, filter.status),
    isBound(q, now),
  );
};

export function findKeys(q: Queries, filter: KeyFilter, scan: Scan, now: number) {
  const { operations } = q.tables;
  return scanBack(q, { id: operations.id, indexed: indexedPart(q, filter) }, scan, (where, limit) =>
    q.db
      .select(summaryColumns(q))
      .from(operations)
      .where(and(where, matches(q, filter, now)))
      .orderBy(desc(operations.id))
      .limit(limit),
  );
}

/** With `purgeable`, it leaves out what a purge in bulk spares. */
export type BulkFilter = KeyFilter & { purgeable: boolean };

function bulkTargets(q: Queries, filter: BulkFilter, where: SQL | undefined, now: number) {
  const { id, customerId, onceHash, reserved, answerBody } = q.tables.operations;
  // Whatever is running, held or an unfinished job has a reservation, even if that is of nothing.
  const unspared = filter.purgeable ? and(isNull(reserved), isNull(onceHash)) : undefined;
  return q.db
    .select({ id, customerId, answerBytes: sql<number>`coalesce(length(${answerBody}), 0)` })
    .from(q.tables.operations)
    .where(and(where, matches(q, filter, now), unspared))
    .orderBy(desc(id));
}

export type BulkTarget = Awaited<ReturnType<typeof bulkTargets>>[number];

export const findBulkTargets = (q: Queries, { filter, scan, now }: { filter: BulkFilter; scan: Scan; now: number }) =>
  scanBack(q, { id: q.tables.operations.id, indexed: indexedPart(q, filter) }, scan, (where, limit) =>
    bulkTargets(q, filter, where, now).limit(limit),
  );

/** Those of `ids` that still match. */
export const confirmBulkTargets = async (q: Queries, filter: BulkFilter, ids: string[], now: number) =>
  ids.length === 0 ? [] : bulkTargets(q, filter, inArray(q.tables.operations.id, ids), now);

export async function storedAnswer({ db, tables: { operations } }: Queries, id: string) {
  const { status, answerHeaders: headers, answerBody: body } = operations;
  const [found] = await db.select({ status, headers, body }).from(operations).where(eq(operations.id, id));
  return found?.status && found.headers ? { status: found.status, headers: found.headers, body: found.body } : null;
}

/**
 * The operation that a request began. No index leads there, but an operation's ID is made just after its request's,
 * so it is among the first `reach` of the range.
 */
export async function operationBegunBy(q: Queries, requestId: string, range: Span, reach: number) {
  const { id, firstRequestId } = q.tables.operations;
  const next = q.db
    .select({ id, firstRequestId })
    .from(q.tables.operations)
    .where(withinPage(id, range))
    .orderBy(id)
    .limit(reach)
    .as("next");
  const [found] = await q.db.select({ id: next.id }).from(next).where(eq(next.firstRequestId, requestId)).limit(1);
  return found?.id;
}
