import { customersWithDueJobs, dueJobsOfCustomer } from "../../db/queries/jobs.ts";
import type { Queries } from "../../db/session.ts";
import { type Turn, takeTurns } from "../util/turns.ts";

/** Undefined for another customer's job too. */
export async function getJob(q: Queries, { customerId, jobId }: { customerId: string; jobId: string }) {
  const job = await q.jobs.get(jobId);
  return job?.customerId === customerId ? job : undefined;
}

export const dueJobs = (q: Queries, turn: Turn) =>
  takeTurns(turn, {
    owners: (after, limit) => customersWithDueJobs(q, after, turn.now, limit),
    due: (customerId, limit) => dueJobsOfCustomer(q, customerId, turn.now, limit),
  });
