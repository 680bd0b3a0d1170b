import { and, eq, inArray, isNull, lte, sql } from "drizzle-orm";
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

const requestById = prepared(({ db, tables: { operations } }) =>
  db
    .select({ request: operations.request, body: operations.requestBody })
    .from(operations)
    .where(eq(operations.id, sql.placeholder("id"))),
);

/** Null if the request was never kept, or has been purged. */
export async function storedRequest(q: Queries, id: string) {
  const [found] = await requestById(q).execute({ id });
  return found?.request ? { ...found.request, body: found.body } : null;
}

export const lapsedOperations = ({ db, tables: { operations } }: Queries, now: number, limit: number) =>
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

/** Deletes those of `ids` that are still expired and reserve nothing, with their jobs. */
export async function deleteExpiredOperations(q: Queries, ids: string[], now: number) {
  const { operations, jobs } = q.tables;
  const deleted = await q.db
    .delete(operations)
    .where(and(inArray(operations.id, ids), isExpired(q, now), isNull(operations.reserved)))
    .returning({ jobId: operations.jobId });
  const jobIds = deleted.flatMap(({ jobId }) => jobId ?? []);
  if (jobIds.length > 0) await q.db.delete(jobs).where(inArray(jobs.id, jobIds));
}
