import { changeQueuedJobs } from "../../../db/queries/jobs.ts";
import type { Queries } from "../../../db/session.ts";
import type { Job } from "../../../db/tables/index.ts";

/** The step of a queued job that does not start until its customer is enabled again. */
const DISABLED = { pct: 0, step: "customer_disabled" };

export const waitsForCustomer = ({ status, progress }: Pick<Job, "status" | "progress">) =>
  status === "queued" && progress.step === DISABLED.step;

/** Takes a due job off the schedule, so that no worker looks at it again until `followCustomer` puts it back. */
export function waitForCustomer(q: Queries, job: Job): void {
  q.jobs.update(job, { progress: DISABLED, runAt: null });
}

/** When a customer is disabled or enabled, under its lock. A job's wait between attempts runs on meanwhile. */
export const followCustomer = (q: Queries, customerId: string, disabled: boolean, now: number) =>
  changeQueuedJobs(q, customerId, disabled ? DISABLED : { pct: 0, step: "queued" }, now);

/** Makes a job that has just been queued again wait at least until `time`. */
export function postpone(q: Queries, job: Job, time: number): void {
  if (job.runAt !== null && job.runAt < time) q.jobs.update(job, { runAt: time });
}
