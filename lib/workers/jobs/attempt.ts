import { formatDuration } from "../../base/util/units.ts";
import type { JobLease } from "../../domain/jobs/commands.ts";
import type { AttemptEnding } from "../../domain/jobs/endings.ts";
import { correctJobPools } from "../../gateway/claim/pools.ts";
import { restoreRequest, restoreWork } from "../../gateway/restore.ts";
import { run } from "../../gateway/run/run.ts";
import type { Attempt } from "../../runtime/attempt.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { Countdown } from "../../runtime/shares/countdown.ts";
import type { Ticket } from "../../runtime/shares/ticket.ts";
import { StoreError } from "../../store/protocol.ts";
import type { Store } from "../../store/store.ts";
import { endingOf } from "./ending.ts";

type DueJob = Awaited<ReturnType<Store["read"]["dueJobs"]>>[number]["item"];
export type StartedJob = DueJob & NonNullable<Awaited<ReturnType<Store["write"]["startJob"]>>>;

/** Runs a job's stored request as the gateway would have run it, and says how the attempt ended. */
export async function runAttempt(
  runtime: Runtime,
  { job, customer, request, requestId, meter }: StartedJob,
  attempt: Attempt,
  lease: JobLease,
  ticket: Ticket,
): Promise<AttemptEnding> {
  const restored = restoreRequest(runtime.config, { api: job.api, route: job.route, requestId, request });
  if (!restored?.route.job) {
    const message = "This job's route is no longer offered. Nothing was charged.";
    return { error: { type: "not_found", message }, final: true };
  }

  const decline = (error: Error) =>
    runtime.logger.warn({ job_id: job.id, cause: error.message }, "A job was handed back");
  // Midway through a deploy this node may lack the customer's plan. That, like an outage, is no fault of the job's.
  const caller = await runtime.directory
    .callerFor(restored.api, customer, { apiKeyId: job.apiKeyId, user: job.user })
    .catch(decline);
  if (!caller) return "declined";

  const { timeoutMs } = restored.route.job;
  const work = await restoreWork(runtime, restored, { caller, ticket, attempt, meter }).catch((error) => {
    if (!(error instanceof StoreError) || error.lasting) throw error;
    return decline(error);
  });
  if (!work) return "declined";
  work.job = { id: job.id, onProgress: progressReporter(runtime, lease) };

  const timer = new Countdown(ticket, timeoutMs, () => attempt.abort("timeout"));
  attempt.interruptible = work.route.retrySafe === true;
  const result = await run(work).finally(() => timer.stop());
  if (result.kind === "answered" || !attempt.aborted) {
    const ending = await endingOf(work, result);
    if (work.metered) correctJobPools(runtime, caller.countingPools, work.metered, job.createdAt);
    return ending;
  }
  if (attempt.aborted !== "timeout") return "interrupted";
  const message = `The attempt took longer than ${formatDuration(timeoutMs)}.`;
  return { error: { type: "timeout", message }, final: false };
}

/** One write at a time, always of the latest figure, however often the handler reports. */
function progressReporter({ store }: Runtime, lease: JobLease) {
  let latest: { pct: number; step: string } | undefined;
  let writing = false;
  return async (pct: number, step = "running") => {
    latest = { pct: Math.min(100, Math.max(0, Number(pct) || 0)), step: String(step).slice(0, 200) };
    if (writing) return;
    writing = true;
    while (latest) {
      const progress = latest;
      latest = undefined;
      // Progress is a courtesy. If the store is down, settling will say so.
      await store.write.reportProgress({ ...lease, progress }).catch(() => {});
    }
    writing = false;
  };
}
