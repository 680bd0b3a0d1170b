import { deleteExpiredOperations, expiredOperations, type Sweep } from "../../../db/queries/operations.ts";
import type { Deletion } from "../../../db/queries/retention.ts";
import type { Queries } from "../../../db/session.ts";
import { countBytes } from "../jobs/budget.ts";
import { CRASHED, failAttempt, lockJob } from "../jobs/lifecycle.ts";
import { forgetDisplaced, keepLonger } from "./holds.ts";
import { leaseHasLapsed, outlastsKey } from "./states.ts";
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

/** Deletes the operations that expired first, and releases what any of them still holds. A hold is kept as long as the log. */
export async function reclaim(q: Queries, sweep: Sweep & { retentionMs: number }): Promise<Deletion> {
  const { now, limit, retentionMs } = sweep;
  // Only candidates: each is looked at again under its customer's lock.
  const expired = await expiredOperations(q, sweep);
  if (expired.length === 0) return { deleted: 0, more: false };
  await q.customers.load(expired.map(({ customerId }) => [customerId]));
  for (const { id, customerId, reserved, state } of expired) {
    const locked =
      reserved === null && state !== "held" ? undefined : await lockOperation(q, { customerId, operationId: id });
    if (!locked) continue;
    age(q, locked, now);
    const { customer, operation } = locked;
    const until = operation.createdAt + retentionMs;
    const isExpiredHold = outlastsKey(operation) && operation.reserved === null;
    if (isExpiredHold && until > now) keepLonger(q, customer, operation, until);
  }
  for (const customerId of new Set(expired.map(({ customerId }) => customerId))) {
    const customer = await q.customers.get(customerId);
    if (customer) forgetDisplaced(q, customer, expired.at(-1)?.keepUntil ?? 0);
  }
  const ids = expired.map(({ id }) => id);
  const { deleted, jobs } = await deleteExpiredOperations(q, ids, now);
  for (const { customerId, keptBytes } of jobs) {
    const customer = keptBytes > 0 && (await q.customers.get(customerId));
    if (customer) countBytes(q, customer, "failedBytes", -keptBytes);
  }
  return { deleted, more: expired.length === limit };
}
