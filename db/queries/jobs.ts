import { and, eq, gt, lte, sql } from "drizzle-orm";
import { prepared, type Queries } from "../session.ts";

const nextInTurn = prepared(({ db, tables: { jobs } }) =>
  db
    .select({ customerId: jobs.customerId })
    .from(jobs)
    .where(and(gt(jobs.customerId, sql.placeholder("after")), lte(jobs.runAt, sql.placeholder("now"))))
    .orderBy(jobs.customerId, jobs.runAt)
    .limit(1),
);

/** The first customer past `after`, by ID, who has a job that is due. */
export const nextCustomerWithDueJob = async (q: Queries, after: string, now: number) =>
  (await nextInTurn(q).execute({ after, now }))[0]?.customerId;

const dueOfCustomer = prepared(({ db, tables: { jobs } }) =>
  db
    .select({ jobId: jobs.id, operationId: jobs.operationId, customerId: jobs.customerId })
    .from(jobs)
    .where(and(eq(jobs.customerId, sql.placeholder("customerId")), lte(jobs.runAt, sql.placeholder("now"))))
    .orderBy(jobs.runAt, jobs.id)
    .limit(sql.placeholder("limit")),
);

export const dueJobsOfCustomer = (q: Queries, customerId: string, now: number, limit: number) =>
  dueOfCustomer(q).execute({ customerId, now, limit });
