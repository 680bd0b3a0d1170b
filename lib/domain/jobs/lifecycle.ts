import { isLarge, type StoredBody } from "../../../db/large-body.ts";
import type { Queries } from "../../../db/session.ts";
import type { Job } from "../../../db/tables/index.ts";
import type { JobAttempt, JobError } from "../../../db/tables/operations.ts";
import { ERRORS } from "../../base/contracts/errors.ts";
import { utf8 } from "../../base/util/bytes.ts";
import { DAY } from "../../base/util/time.ts";
import { type Demand, findShortfall, release, reserve, type Shortfall } from "../billing/reservations.ts";
import { type CallLog, type Locked, lockOperation, logCall, type StoredAnswer } from "../operations/transitions.ts";
import { freeOfCharge } from "../pricing/meter-terms.ts";
import { announce } from "../webhooks/events.ts";
import { countBytes, countFinished } from "./budget.ts";

export interface LockedJob extends Locked {
  job: Job;
}

export interface NewJob {
  row: Omit<Job, "operationId" | "quotas" | "largeResult">;
  /** The 202, which the idempotency key replays from now on. */
  answer: StoredAnswer<Uint8Array>;
  /** The accepting request's row, which the job's charge will name. */
  log?: CallLog;
  /** The most that its customer's unfinished jobs may keep. */
  maxQueuedBytes: number;
}

export interface Failure {
  error: JobError;
  /** Another attempt cannot help. */
  final: boolean;
  answer?: JobAttempt["answer"];
}

export const CRASHED: JobError = { type: "internal_error", message: ERRORS.internal_error.description };
const CUT_SHORT: JobError = { type: "invalid_state", message: "The job was cancelled while this attempt ran." };

/** Undefined for another customer's job too. */
export async function lockJob(q: Queries, ids: { customerId: string; jobId: string }): Promise<LockedJob | undefined> {
  await q.customers.get(ids.customerId);
  const job = await q.jobs.get(ids.jobId);
  const locked = job && (await lockOperation(q, { customerId: ids.customerId, operationId: job.operationId }));
  return locked && { job, ...locked };
}

/** Turns a freshly claimed operation into a job. Its key is completed at once, and its reservation stays open. */
export function enqueue(q: Queries, { customer, operation }: Locked, { row, answer, log }: NewJob): void {
  countBytes(q, customer, "queuedBytes", row.keptBytes);
  if (log) logCall(q, operation, log);
  q.jobs.insert({ operationId: operation.id, quotas: operation.reservedQuotas ?? [], largeResult: null, ...row });
  q.operations.update(operation, {
    state: "completed",
    jobId: row.id,
    leaseUntil: null,
    keepUntil: null,
    endedAt: row.createdAt,
    status: answer.status,
    answerHeaders: answer.headers,
    answerBody: answer.body,
  });
}

export function beginAttempt(
  q: Queries,
  { job, operation }: LockedJob,
  node: string,
  leaseMs: number,
  now: number,
): void {
  const number = job.attempts + 1;
  q.operations.update(operation, { attempts: number, fence: operation.fence + 1, leaseUntil: now + leaseMs });
  q.jobs.update(job, {
    status: "running",
    attempts: number,
    progress: { pct: 0, step: "running" },
    attemptLog: [...job.attemptLog, { number, node, startedAt: now, finishedAt: null, error: null }],
    runAt: null,
    startedAt: job.startedAt ?? now,
  });
}

function closeAttempt(q: Queries, { job }: LockedJob, error: JobError | null, now: number, answer?: string): void {
  const attemptLog = job.attemptLog.map((attempt) =>
    attempt.finishedAt === null ? Object.assign({}, attempt, { finishedAt: now, error, answer }) : attempt,
  );
  q.jobs.update(job, { attemptLog, error });
}

/** The attempt that was running, if any, is stale from here on. */
function requeue(q: Queries, { job, operation }: LockedJob, runAt: number): void {
  q.operations.update(operation, { fence: operation.fence + 1, leaseUntil: null, keepUntil: null });
  q.jobs.update(job, { status: "queued", progress: { pct: 0, step: "queued" }, runAt, finishedAt: null });
}

/** Every job ends here, so that the end of its reservation and its event commit with it. */
async function finish(q: Queries, locked: LockedJob, status: "completed" | "failed" | "cancelled", now: number) {
  const { customer, operation, job } = locked;
  release(q, customer, operation, now);
  // A job that outlasted its time must not vanish in the moment that it is charged for.
  const expiresAt = Math.max(job.expiresAt, now + Math.min(job.expiresAt - job.createdAt, DAY));
  q.operations.update(operation, { leaseUntil: null, keepUntil: Math.max(expiresAt, operation.expiresAt) });
  const progress = status === "completed" ? { pct: 100, step: "done" } : { pct: job.progress.pct, step: status };
  q.jobs.update(job, { status, progress, runAt: null, finishedAt: now, expiresAt });
  await announce(q, locked, `job.${status}`, now);
  await countFinished(q, customer, job, now);
}

/** After the charge, which the caller has made in the same command. */
export async function complete(q: Queries, locked: LockedJob, result: StoredBody, now: number): Promise<void> {
  closeAttempt(q, locked, null, now);
  q.jobs.update(locked.job, isLarge(result) ? { largeResult: result } : { result: utf8(result) });
  await finish(q, locked, "completed", now);
}

export async function failAttempt(
  q: Queries,
  locked: LockedJob,
  { error, final, answer }: Failure,
  now: number,
): Promise<void> {
  closeAttempt(q, locked, error, now, answer);
  const waitMs = final ? undefined : locked.job.backoffMs[locked.job.attempts - 1];
  if (waitMs === undefined) await finish(q, locked, "failed", now);
  else requeue(q, locked, now + waitMs);
}

/** Takes back an attempt that a deploy interrupted, as if it had never begun. */
export function handBack(q: Queries, locked: LockedJob, now: number): void {
  const { job } = locked;
  const attemptLog = job.attemptLog.slice(0, -1);
  q.jobs.update(job, { attempts: job.attempts - 1, attemptLog, startedAt: attemptLog[0]?.startedAt ?? null });
  requeue(q, locked, now);
}

/** For an unfinished job. An attempt that is running turns stale, and its node aborts it on finding that out. */
export async function cancel(q: Queries, locked: LockedJob, now: number): Promise<void> {
  if (locked.job.status === "running") closeAttempt(q, locked, CUT_SHORT, now);
  await finish(q, locked, "cancelled", now);
}

/** For a queued job. */
export function skipWait(q: Queries, { job }: LockedJob, now: number): void {
  q.jobs.update(job, { runAt: Math.min(job.runAt ?? now, now) });
}

/** Gives a failed job one more attempt, free of charge but within its quotas, whose limits the caller looks up. */
export function revive(q: Queries, locked: LockedJob, quotas: Demand["quotas"], now: number): Shortfall | null {
  const { customer, operation, job } = locked;
  const demand = { price: 0, quotas };
  const shortfall = findShortfall(customer, demand, now);
  if (shortfall) return shortfall;
  q.operations.update(operation, reserve(q, customer, demand, now));
  if (operation.meter) q.operations.update(operation, { meter: freeOfCharge(operation.meter) });
  q.jobs.update(job, { backoffMs: [] });
  countBytes(q, customer, "failedBytes", -job.keptBytes);
  countBytes(q, customer, "queuedBytes", job.keptBytes);
  requeue(q, locked, now);
  return null;
}
