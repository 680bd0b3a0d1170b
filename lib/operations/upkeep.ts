import { deleteExpiredOperations } from "../../db/queries/operations.ts";
import type { Queries } from "../../db/session.ts";
import { CRASHED, failAttempt, lockJob } from "../jobs/lifecycle.ts";
import { leaseHasLapsed } from "./states.ts";
import { age, type Lease, lockIfCurrent, lockOperation } from "./transitions.ts";

/** False if the attempt is stale, and should stop. One that was held meanwhile may still settle. */
export async function renew(q: Queries, args: Lease & { leaseUntil: number }): Promise<boolean> {
  const locked = await lockIfCurrent(q, args);
  if (locked && locked.operation.leaseUntil !== null)
    q.operations.update(locked.operation, { leaseUntil: args.leaseUntil });
  return locked !== undefined;
}

/** Ends an attempt whose node has stopped renewing its lease. Returns the job's ID, if it was a job's. */
export async function lapse(q: Queries, args: Omit<Lease, "fence"> & { now: number }) {
  const locked = await lockOperation(q, args);
  if (!locked || !leaseHasLapsed(locked.operation, args.now)) return null;
  const { jobId } = locked.operation;
  const job = jobId ? await lockJob(q, { ...args, jobId }) : undefined;
  if (job) await failAttempt(q, job, { error: CRASHED, final: false }, args.now);
  else age(q, locked, args.now);
  return { jobId };
}

export interface Expired {
  id: string;
  customerId: string;
  reserved: number | null;
}

/** Deletes expired operations, and first releases what any of them still holds. */
export async function reclaim(q: Queries, { expired, now }: { expired: Expired[]; now: number }): Promise<void> {
  await q.customers.load(expired.map(({ customerId }) => [customerId]));
  for (const { id, customerId, reserved } of expired) {
    const locked = reserved === null ? undefined : await lockOperation(q, { customerId, operationId: id });
    if (locked) age(q, locked, now);
  }
  await deleteExpiredOperations(
    q,
    expired.map(({ id }) => id),
    now,
  );
}
