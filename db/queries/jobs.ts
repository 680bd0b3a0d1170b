import { and, eq, lte, sql } from "drizzle-orm";
import { prepared, type Queries } from "../session.ts";
import type { Job } from "../tables/index.ts";
import { LIMIT } from "./paging.ts";
import { ownersWithDueWork } from "./turns.ts";

export const customersWithDueJobs = ownersWithDueWork(({ jobs }) => ({
  table: jobs,
  owner: jobs.customerId,
  runAt: jobs.runAt,
}));

const dueOfCustomer = prepared(({ db, tables: { jobs } }) =>
  db
    .select({ jobId: jobs.id, operationId: jobs.operationId, customerId: jobs.customerId })
    .from(jobs)
    .where(and(eq(jobs.customerId, sql.placeholder("customerId")), lte(jobs.runAt, sql.placeholder("now"))))
    .orderBy(jobs.runAt, jobs.id)
    .limit(LIMIT),
);

export const dueJobsOfCustomer = (q: Queries, customerId: string, now: number, limit: number) =>
  dueOfCustomer(q).execute({ customerId, now, limit });

/** Sets the progress of a customer's queued jobs, and makes due now those that were off the schedule. */
export async function changeQueuedJobs(q: Queries, customerId: string, progress: Job["progress"], now: number) {
  const { jobs } = q.tables;
  await q.db
    .update(jobs)
    .set({ progress, runAt: sql`coalesce(${jobs.runAt}, ${now})` })
    .where(and(eq(jobs.customerId, customerId), eq(jobs.status, "queued")));
}
