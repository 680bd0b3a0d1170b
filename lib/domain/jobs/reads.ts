import { customersWithDueJobs, dueJobsOfCustomer } from "../../../db/queries/jobs.ts";
import { storedRequests } from "../../../db/queries/operations.ts";
import type { Queries } from "../../../db/session.ts";
import { type Turn, takeTurns } from "../../base/util/turns.ts";

/** Undefined for another customer's job too. */
export async function getJob(q: Queries, { customerId, jobId }: { customerId: string; jobId: string }) {
  const job = await q.jobs.get(jobId);
  return job?.customerId === customerId ? job : undefined;
}

/** With their requests, which never change, and so need not be read by the writer. */
export async function dueJobs(q: Queries, turn: Turn) {
  const due = await takeTurns(turn, {
    owners: (after, limit) => customersWithDueJobs(q, { ...turn, after, limit }),
    due: (customerId, limit) => dueJobsOfCustomer(q, { ...turn, customerId, limit }),
  });
  const operationIds = due.map(({ item }) => item.operationId);
  const requests = await storedRequests(q, operationIds);
  return due.map(({ owner, item }) => ({
    owner,
    item: { ids: item, request: requests.get(item.operationId) ?? null },
  }));
}
