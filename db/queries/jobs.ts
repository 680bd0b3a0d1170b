import { and, eq, notExists, or, sql } from "drizzle-orm";
import { prepared, type Queries } from "../session.ts";
import type { Job } from "../tables/index.ts";
import { LIMIT } from "./paging.ts";
import { type DueArgs, isDue, ownersWithDueWork } from "./turns.ts";

export const customersWithDueJobs = ownersWithDueWork(({ jobs }) => ({
  table: jobs,
  id: jobs.id,
  owner: jobs.customerId,
  runAt: jobs.runAt,
}));

const dueOfCustomer = prepared((q) => {
  const { jobs } = q.tables;
  return q.db
    .select({ jobId: jobs.id, operationId: jobs.operationId, customerId: jobs.customerId })
    .from(jobs)
    .where(and(eq(jobs.customerId, sql.placeholder("customerId")), isDue(q, jobs)))
    .orderBy(jobs.runAt, jobs.id)
    .limit(LIMIT);
});

export const dueJobsOfCustomer = (q: Queries, args: DueArgs & { customerId: string }) => dueOfCustomer(q).execute(args);

/** The oldest jobs that are off the schedule with this progress, and that no pause covers. */
export function unpausedJobs({ db, tables: { jobs, pauses } }: Queries, progress: Job["progress"], limit: number) {
  const covers = and(eq(pauses.api, jobs.api), or(eq(pauses.route, ""), eq(pauses.route, jobs.route)));
  return db
    .select({ jobId: jobs.id, operationId: jobs.operationId, customerId: jobs.customerId })
    .from(jobs)
    .where(
      and(
        sql`status = 'queued' and run_at is null`,
        eq(jobs.progress, progress),
        notExists(db.select().from(pauses).where(covers)),
      ),
    )
    .orderBy(jobs.id)
    .limit(limit);
}

/** Sets the progress of a customer's queued jobs, and makes due now those that were off the schedule. */
export async function changeQueuedJobs(q: Queries, customerId: string, progress: Job["progress"], now: number) {
  const { jobs } = q.tables;
  await q.db
    .update(jobs)
    .set({ progress, runAt: sql`coalesce(${jobs.runAt}, ${now})` })
    .where(and(eq(jobs.customerId, customerId), eq(jobs.status, "queued")));
}

/** A customer's failed and cancelled jobs that still have their requests. */
export const oldestFailedJobs = ({ db, tables: { jobs } }: Queries, customerId: string, limit: number) =>
  db
    .select({ id: jobs.id })
    .from(jobs)
    .where(and(eq(jobs.customerId, customerId), sql`finished_at is not null and kept_bytes > 0`))
    .orderBy(jobs.finishedAt)
    .limit(limit);

export const queuedBytesOf = ({ db, dialect, tables: { customers } }: Queries, { ids }: { ids: string[] }) =>
  db.select({ id: customers.id, bytes: customers.queuedBytes }).from(customers).where(dialect.oneOf(customers.id, ids));
