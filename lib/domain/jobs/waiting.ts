import { changeQueuedJobs, unpausedJobs } from "../../../db/queries/jobs.ts";
import type { Queries } from "../../../db/session.ts";
import type { Job } from "../../../db/tables/index.ts";

/** What can keep a queued job from starting for any length of time. The job shows it as its step. */
export const OBSTACLES = ["customer_disabled", "paused"] as const;
type Obstacle = (typeof OBSTACLES)[number];

const at = (step: Obstacle | "queued") => ({ pct: 0, step });

export const obstacleOf = ({ status, progress }: Pick<Job, "status" | "progress">) =>
  status === "queued" ? OBSTACLES.find((step) => step === progress.step) : undefined;

/** Takes a due job off the schedule, so that no worker looks at it until `followCustomer` or `resume` puts it back. */
export function waitOut(q: Queries, job: Job, obstacle: Obstacle): void {
  q.jobs.update(job, { progress: at(obstacle), runAt: null });
}

export const resumableJobs = (q: Queries, { limit }: { limit: number }) => unpausedJobs(q, at("paused"), limit);

/** Due from when it was accepted, so that a customer's jobs keep their order. */
export function resume(q: Queries, job: Job): void {
  if (obstacleOf(job) === "paused") q.jobs.update(job, { progress: at("queued"), runAt: job.createdAt });
}

/** When a customer is disabled or enabled, under its lock. A job's wait between attempts runs on meanwhile. */
export const followCustomer = (q: Queries, customerId: string, disabled: boolean, now: number) =>
  changeQueuedJobs(q, customerId, at(disabled ? "customer_disabled" : "queued"), now);

/** Makes a job that has just been queued again wait at least until `time`. */
export function postpone(q: Queries, job: Job, time: number): void {
  if (job.runAt !== null && job.runAt < time) q.jobs.update(job, { runAt: time });
}
