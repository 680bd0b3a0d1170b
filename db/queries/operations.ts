import { and, eq, isNull, lte, not, sql } from "drizzle-orm";
import { prepared, type Queries } from "../session.ts";
import { recheckBodies } from "./bodies.ts";

const byOnce = prepared(({ db, tables: { operations } }) =>
  db
    .select({ id: operations.id })
    .from(operations)
    // A bare placeholder would not be turned into bytes.
    .where(eq(operations.onceHash, sql.param(sql.placeholder("hash"), operations.onceHash))),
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

/** By operation ID. One that was never kept, has been purged or is damaged is left out. */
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

/** Which operations the sweeper looks at. */
export interface Sweep {
  now: number;
  limit: number;
  except?: string[];
  only?: string[];
}

const isAmong = ({ dialect, tables: { operations } }: Queries, { except, only }: Sweep) =>
  and(
    except?.length ? not(dialect.oneOf(operations.id, except)) : undefined,
    only && dialect.oneOf(operations.id, only),
  );

/** Candidates for the sweeper, whose command looks again under the lock. */
export function lapsedOperations(q: Queries, sweep: Sweep) {
  const { id, customerId, leaseUntil } = q.tables.operations;
  return q.db
    .select({ operationId: id, customerId })
    .from(q.tables.operations)
    .where(and(lte(leaseUntil, sweep.now), isAmong(q, sweep)))
    .limit(sweep.limit);
}

const isExpired = ({ tables: { operations } }: Queries, now: number) =>
  and(lte(operations.keepUntil, now), isNull(operations.leaseUntil));

export function expiredOperations(q: Queries, sweep: Sweep) {
  const { id, customerId, reserved, state, keepUntil } = q.tables.operations;
  return q.db
    .select({ id, customerId, keepUntil, reserved, state })
    .from(q.tables.operations)
    .where(and(isExpired(q, sweep.now), isAmong(q, sweep)))
    .orderBy(keepUntil)
    .limit(sweep.limit);
}

/** Deletes those of `ids` that are still expired and reserve nothing, with their jobs. Returns how many, and those jobs. */
export async function deleteExpiredOperations(q: Queries, ids: string[], now: number) {
  const { operations, jobs } = q.tables;
  const deleted = await q.db
    .delete(operations)
    .where(and(q.dialect.oneOf(operations.id, ids), isExpired(q, now), isNull(operations.reserved)))
    .returning({ jobId: operations.jobId });
  const jobIds = deleted.flatMap(({ jobId }) => jobId ?? []);
  const { id, customerId, keptBytes } = jobs;
  const theirJobs =
    jobIds.length > 0
      ? await q.db.delete(jobs).where(q.dialect.oneOf(id, jobIds)).returning({ customerId, keptBytes })
      : [];
  await recheckBodies(q, ids, now);
  return { deleted: deleted.length, jobs: theirJobs };
}
