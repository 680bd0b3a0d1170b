import { and, count, eq, inArray, lte, min, sql } from "drizzle-orm";
import type { Queries } from "../session.ts";

/** What is waiting, for an operator or for a worker, by API. */
export async function backlog({ db, tables: { operations, jobs } }: Queries, { now }: { now: number }) {
  const held = await db
    .select({ api: operations.api, count: count(), since: min(operations.endedAt) })
    .from(operations)
    .where(and(eq(operations.state, "held"), sql`state <> 'running' and state <> 'completed'`))
    .groupBy(operations.api);
  const unfinished = await db
    .select({ api: jobs.api, status: jobs.status, count: count() })
    .from(jobs)
    .where(inArray(jobs.status, ["queued", "running"]))
    .groupBy(jobs.api, jobs.status);
  const due = await db
    .select({ api: jobs.api, count: count(), since: min(jobs.runAt) })
    .from(jobs)
    .where(and(eq(jobs.status, "queued"), lte(jobs.runAt, now)))
    .groupBy(jobs.api);
  return { held, unfinished, due };
}
