import { planEdits } from "../../../../db/queries/customers.ts";
import { customerOfJob } from "../../../../db/queries/job-lists.ts";
import { storedRequest } from "../../../../db/queries/operations.ts";
import type { Queries } from "../../../../db/session.ts";
import type { Job } from "../../../../db/tables/index.ts";
import { isoOrNull } from "../../../base/util/time.ts";
import { planInForce } from "../../customers/caller.ts";
import type { ApiPlans } from "../../customers/document.ts";
import { hasExpired } from "../../jobs/document.ts";
import { inspectJob } from "../../jobs/inspect.ts";
import { cancel, type LockedJob, lockJob, revive, skipWait } from "../../jobs/lifecycle.ts";
import { changed, missing, type Refused, refused } from "./change.ts";
import { ownMember } from "./names.ts";

/** `retrySafe` names the job routes that may run again. */
type RetryableApi = ApiPlans & { retrySafe: string[] };

const standing = ({ status, runAt }: Job) => ({ status, next_attempt_at: isoOrNull(runAt) });

/** Runs `step` on a job under its lock. */
async function changeJob(q: Queries, id: string, now: number, step: (job: LockedJob) => Promise<Refused | null>) {
  const customerId = await customerOfJob(q, id);
  const locked = customerId && (await lockJob(q, { customerId, jobId: id }));
  if (!locked || hasExpired(locked.job, now)) return missing("job", id);
  const before = standing(locked.job);
  const refusal = await step(locked);
  const after = { customer_id: customerId, ...standing(locked.job) };
  return refusal ?? changed(inspectJob(locked.job, now), { target: id, before, after });
}

export const cancelJob = (q: Queries, { id, now }: { id: string; now: number }) =>
  changeJob(q, id, now, async (locked) => {
    const { finishedAt, status } = locked.job;
    if (finishedAt !== null) return refused("invalid_state", `This job has ended already: it is ${status}.`);
    await cancel(q, locked, now);
    return null;
  });

export interface RetryArgs {
  id: string;
  /** What the operator saw. A failed job's retry is free, so it must not take the place of a queued one's. */
  ifStatus?: Job["status"];
  apis: RetryableApi[];
  now: number;
}

export const retryJob = (q: Queries, { id, ifStatus, apis, now }: RetryArgs) =>
  changeJob(q, id, now, async (locked) => {
    const { status } = locked.job;
    if (ifStatus && status !== ifStatus) {
      const free = status === "failed" ? " A retry would now be free of charge to the customer." : "";
      return refused("invalid_state", `This job is no longer ${ifStatus}: it is ${status}.${free}`);
    }
    if (status === "failed") return reviveJob(q, locked, apis, now);
    if (status !== "queued") return refused("invalid_state", `A job that is ${status} cannot be retried.`);
    skipWait(q, locked, now);
    return null;
  });

async function reviveJob(q: Queries, locked: LockedJob, apis: RetryableApi[], now: number): Promise<Refused | null> {
  const { job, customer } = locked;
  const api = apis.find(({ name }) => name === job.api);
  if (!api?.retrySafe.includes(job.route)) {
    return refused(
      "invalid_state",
      `The config has no job route ${job.route} that is retrySafe, so it cannot run again.`,
    );
  }
  const request = await storedRequest(q, job.operationId);
  if (request?.bodyOmitted) {
    const why = "This job's request was dropped to make room for the customer's later failures";
    return refused("invalid_state", `${why}, so it cannot run again.`);
  }
  if (!request) {
    return refused("invalid_state", "This job's request was purged with its idempotency key, so it cannot run again.");
  }

  const limits = planInForce(api, customer.plan, await planEdits(q), customer.overrides)?.quotas ?? {};
  const quotas = job.quotas.map((quota) => ({ ...quota, limit: ownMember(limits, quota.name)?.limit ?? 0 }));
  const shortfall = revive(q, locked, quotas, now);
  if (shortfall?.reason !== "quota_exceeded") return null;
  const { name, requested, limit, active, reserved } = shortfall;
  const left = Math.max(0, limit - active - reserved);
  return refused(
    "quota_exceeded",
    `The job needs ${requested} of the ${name} quota, and the customer has ${left} left.`,
  );
}
