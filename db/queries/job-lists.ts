import { and, desc, eq, getTableColumns, gt, isNull, or, sql } from "drizzle-orm";
import type { Queries } from "../session.ts";
import { JOB_STATUSES, type JobStatus } from "../vocabulary.ts";
import { countByStatus } from "./counts.ts";
import { equalIfGiven, type IdRange, type PageArgs, withinPage } from "./paging.ts";
import { unindexed } from "./scan.ts";

export interface JobFilter extends IdRange {
  api?: string;
  customer?: string;
  type?: string;
  status?: JobStatus;
  now: number;
}

/** Only the filter that is likely to be the narrowest gets its index, since SQLite's planner cannot tell. */
function matching({ tables: { jobs } }: Queries, filter: JobFilter) {
  const status = equalIfGiven(jobs.status, filter.status);
  const others = [
    equalIfGiven(jobs.customerId, filter.customer),
    equalIfGiven(jobs.type, filter.type),
    equalIfGiven(jobs.api, filter.api),
  ];
  const [narrowest, ...rest] = (filter.status === "completed" ? [...others, status] : [status, ...others]).filter(
    Boolean,
  );
  const unexpired = or(isNull(jobs.finishedAt), gt(jobs.expiresAt, filter.now));
  return and(narrowest, withinPage(jobs.id, filter), unindexed(...rest, unexpired));
}

/** A result over `maxResultBytes` comes as null. */
export function listJobs(q: Queries, args: JobFilter & PageArgs & { maxResultBytes: number }) {
  const { jobs } = q.tables;
  const result = sql<
    string | null
  >`case when octet_length(${jobs.result}) <= ${args.maxResultBytes} then ${jobs.result} end`;
  return q.db
    .select({ ...getTableColumns(jobs), result })
    .from(jobs)
    .where(matching(q, args))
    .orderBy(desc(jobs.id))
    .limit(args.limit);
}

export const countJobs = (q: Queries, filter: JobFilter) =>
  countByStatus(q, q.tables.jobs, JOB_STATUSES, (status) => matching(q, { ...filter, status }));

export async function jobById({ db, tables: { jobs } }: Queries, id: string) {
  return (await db.select().from(jobs).where(eq(jobs.id, id)))[0];
}

export async function customerOfJob({ db, tables: { jobs } }: Queries, id: string) {
  return (await db.select({ customerId: jobs.customerId }).from(jobs).where(eq(jobs.id, id)))[0]?.customerId;
}
