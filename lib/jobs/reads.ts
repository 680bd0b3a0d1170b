import { dueJobsOfCustomer, nextCustomerWithDueJob } from "../../db/queries/jobs.ts";
import type { Queries } from "../../db/session.ts";

export const getJob = (q: Queries, { jobId }: { jobId: string }) => q.jobs.get(jobId);

/** Up to `limit` jobs that are due, one from each customer in turn, starting past the customer who was served last. */
export async function dueJobs(q: Queries, { after, now, limit }: { after: string; now: number; limit: number }) {
  const customers: string[] = [];
  while (customers.length < limit) {
    const next =
      (await nextCustomerWithDueJob(q, customers.at(-1) ?? after, now)) ?? (await nextCustomerWithDueJob(q, "", now));
    if (next === undefined || customers.includes(next)) break;
    customers.push(next);
  }

  const queues = [];
  for (const id of customers) queues.push(await dueJobsOfCustomer(q, id, now, limit - customers.length + 1));
  return queues
    .flatMap((queue) => queue.map((job, turn) => ({ job, turn })))
    .sort((a, b) => a.turn - b.turn)
    .slice(0, limit)
    .map(({ job }) => job);
}
