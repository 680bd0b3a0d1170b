import { and, eq, isNull, lte, sql } from "drizzle-orm";
import { prepared, type Queries } from "../session.ts";

const byOnce = prepared(({ db, tables: { operations } }) =>
  db
    .select({ id: operations.id })
    .from(operations)
    .where(eq(operations.onceHash, sql.placeholder("hash"))),
);

export async function operationByOnce(q: Queries, hash: string) {
  const [found] = await byOnce(q).execute({ hash });
  return found && q.operations.get(found.id);
}

const requestsById = prepared(({ db, dialect, tables: { operations } }) =>
  db
    .select({ id: operations.id, request: operations.request, body: operations.requestBody })
    .from(operations)
    .where(dialect.oneOf(operations.id, sql.placeholder("ids"))),
);

/** By operation ID. One that was never kept, or has been purged, is left out. */
export async function storedRequests(q: Queries, ids: string[]) {
  const rows = ids.length === 0 ? [] : await requestsById(q).execute({ ids });
  return new Map(rows.flatMap(({ id, request, body }) => (request ? [[id, { body, ...request }] as const] : [])));
}

export const storedRequest = async (q: Queries, id: string) => (await storedRequests(q, [id])).get(id) ?? null;

export async function addReplays({ db, dialect, tables: { operations } }: Queries, ids: string[], count: number) {
  await db
    .update(operations)
    .set({ replays: sql`${operations.replays} + ${count}` })
    .where(dialect.oneOf(operations.id, ids));
}

/** Candidates for the sweeper, whose command looks again under the lock. */
export const lapsedOperations = (
  { db, tables: { operations } }: Queries,
  { now, limit }: { now: number; limit: number },
) =>
  db
    .select({ operationId: operations.id, customerId: operations.customerId })
    .from(operations)
    .where(lte(operations.leaseUntil, now))
    .limit(limit);

const isExpired = ({ tables: { operations } }: Queries, now: number) =>
  and(lte(operations.keepUntil, now), isNull(operations.leaseUntil));

export function expiredOperations(q: Queries, now: number, limit: number) {
  const { id, customerId, reserved, keepUntil } = q.tables.operations;
  return q.db
    .select({ id, customerId, reserved })
    .from(q.tables.operations)
    .where(isExpired(q, now))
    .orderBy(keepUntil)
    .limit(limit);
}

/** Deletes those of `ids` that are still expired and reserve nothing, with their jobs. Returns how many. */
export async function deleteExpiredOperations(q: Queries, ids: string[], now: number) {
  const { operations, jobs } = q.tables;
  const deleted = await q.db
    .delete(operations)
    .where(and(q.dialect.oneOf(operations.id, ids), isExpired(q, now), isNull(operations.reserved)))
    .returning({ jobId: operations.jobId });
  const jobIds = deleted.flatMap(({ jobId }) => jobId ?? []);
  if (jobIds.length > 0) await q.db.delete(jobs).where(q.dialect.oneOf(jobs.id, jobIds));
  return deleted.length;
}
