import { and, eq, lte, sql } from "drizzle-orm";
import { prepared, type Queries } from "../session.ts";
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
