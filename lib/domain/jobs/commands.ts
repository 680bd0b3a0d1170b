import type { Queries } from "../../../db/session.ts";
import type { Job } from "../../../db/tables/index.ts";
import type { Settlement } from "../operations/settle.ts";
import { type Lease, succeed } from "../operations/transitions.ts";
import { findPause, type Pause } from "../system/pauses.ts";
import type { AttemptEnding } from "./endings.ts";
import { beginAttempt, cancel, complete, failAttempt, handBack, lockJob } from "./lifecycle.ts";
import { postpone, resume, waitOut } from "./waiting.ts";

type JobIds = { customerId: string; jobId: string };
export type JobLease = Lease & JobIds;

/** Null if another node was first, the job was cancelled, or it must wait. */
export async function startJob(
  q: Queries,
  args: JobIds & {
    operationId: string;
    node: string;
    leaseMsByApi: Record<string, number>;
    pauses?: Pause[];
    now: number;
  },
) {
  const locked = await lockJob(q, args);
  if (!locked || locked.job.runAt === null || locked.job.runAt > args.now) return null;
  const { customer, operation, job } = locked;
  if (customer.disabled || findPause(args.pauses ?? [], job.api, { name: job.route })) {
    waitOut(q, job, customer.disabled ? "customer_disabled" : "paused");
    return null;
  }
  const leaseMs = args.leaseMsByApi[job.api] ?? 30_000;
  beginAttempt(q, locked, args.node, leaseMs, args.now);
  const { id, api, route, user, apiKeyId, attempts, createdAt } = job;
  const { fence, requestId, meter } = operation;
  return { job: { id, api, route, user, apiKeyId, attempts, createdAt }, customer, leaseMs, fence, requestId, meter };
}

export async function resumeJob(q: Queries, ids: JobIds): Promise<void> {
  const locked = await lockJob(q, ids);
  if (locked) resume(q, locked.job);
}

async function lockAttempt(q: Queries, lease: JobLease) {
  const locked = await lockJob(q, lease);
  return locked?.operation.fence === lease.fence ? locked : undefined;
}

/** Long enough that a node which cannot run a job does not spin on it. */
const DECLINED_WAIT_MS = 2000;

export type SettleJobArgs = JobLease & { ending: AttemptEnding; now: number };

export async function settleJob(q: Queries, args: SettleJobArgs): Promise<Settlement> {
  const { ending, now } = args;
  const locked = await lockAttempt(q, args);
  if (!locked) return "stale";
  if (typeof ending === "string") {
    handBack(q, locked, now);
    if (ending === "declined") postpone(q, locked.job, now + DECLINED_WAIT_MS);
  } else if ("error" in ending) {
    await failAttempt(q, locked, ending, now);
    postpone(q, locked.job, now + (ending.waitMs ?? 0));
  } else {
    const charged = await succeed(q, locked, ending.effects, args.now);
    if (charged === null) return "records_changed";
    await complete(q, locked, ending.result, now);
    return charged;
  }
  return 0;
}

export async function reportProgress(q: Queries, args: JobLease & Pick<Job, "progress">): Promise<void> {
  const locked = await lockAttempt(q, args);
  if (locked) q.jobs.update(locked.job, { progress: args.progress });
}

/** A customer's own cancelling, which holds only until the job has started. Returns the job as it then is. */
export async function cancelUnstartedJob(q: Queries, args: JobIds & { now: number }): Promise<Job | undefined> {
  const locked = await lockJob(q, args);
  if (locked?.job.status === "queued" && locked.job.attempts === 0) await cancel(q, locked, args.now);
  return locked?.job;
}
