// A job's request stays on disk though it may never be paid for, so each customer has two budgets for them. The sums are
// on the customer's row, which every node locks, and each job remembers what it added.

import { oldestFailedJobs } from "../../../db/queries/jobs.ts";
import type { Queries } from "../../../db/session.ts";
import type { Customer, Job } from "../../../db/tables/index.ts";
import { KIB, MIB } from "../../base/util/units.ts";
import { dropRequests } from "../operations/requests.ts";

/** What a job counts as beyond its request: about what its rows take. */
export const JOB_BYTES = 2 * KIB;
/** Of failed and cancelled jobs. Past it the oldest lose their requests, since a refusal would last as long as they are kept. */
export const MAX_FAILED_BYTES = 256 * MIB;
const DROPPED_AT_ONCE = 100;

export interface QueueFull {
  reason: "queue_full";
  limit: number;
}

/** A customer with no unfinished job gets one of any size. */
export const queueFull = ({ queuedBytes }: Customer, bytes: number, limit: number): QueueFull | null =>
  queuedBytes > 0 && queuedBytes + bytes > limit ? { reason: "queue_full", limit } : null;

export function countBytes(q: Queries, customer: Customer, sum: "queuedBytes" | "failedBytes", bytes: number): void {
  q.customers.update(customer, { [sum]: customer[sum] + bytes });
}

/** For a job that has just ended. A completed one counts no longer. */
export async function countFinished(q: Queries, customer: Customer, job: Job, now: number): Promise<void> {
  countBytes(q, customer, "queuedBytes", -job.keptBytes);
  if (job.status === "completed") return q.jobs.update(job, { keptBytes: 0 });
  countBytes(q, customer, "failedBytes", job.keptBytes);
  if (customer.failedBytes <= MAX_FAILED_BYTES) return;

  // The writer's step is bounded, so where that frees too little, this job's own request goes as well.
  const oldest = (await oldestFailedJobs(q, customer.id, DROPPED_AT_ONCE)).filter(({ id }) => id !== job.id);
  await q.jobs.load(oldest.map(({ id }) => [id]));
  const dropped: string[] = [];
  for (const { id } of [...oldest, job]) {
    const next = await q.jobs.get(id);
    if (!next || customer.failedBytes <= MAX_FAILED_BYTES) break;
    countBytes(q, customer, "failedBytes", -next.keptBytes);
    q.jobs.update(next, { keptBytes: 0 });
    dropped.push(next.operationId);
  }
  await dropRequests(q, dropped, now);
}
