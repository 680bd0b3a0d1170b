import { isLarge } from "../../../db/large-body.ts";
import { Problem } from "../../base/contracts/problem.ts";
import type { Service } from "../../base/loop.ts";
import { type AttemptEnding, isCompletion } from "../../domain/jobs/endings.ts";
import { toProblem } from "../../gateway/problems.ts";
import { commitOrInstead } from "../../gateway/settle/effects.ts";
import type { Attempt } from "../../runtime/attempt.ts";
import { persist } from "../../runtime/persist.ts";
import type { HostedConfig, Runtime } from "../../runtime/runtime.ts";
import { Ticket } from "../../runtime/shares/ticket.ts";
import { MAX_ROW_BYTES } from "../../store/write-large.ts";
import { workers } from "../workers.ts";
import { runAttempt, type StartedJob } from "./attempt.ts";
import { failureOf } from "./ending.ts";

const leases = new WeakMap<HostedConfig, Record<string, number>>();

/** One object for each config, which a batch of commands then carries only once. */
function leasesOf(config: HostedConfig): Record<string, number> {
  const known = leases.get(config) ?? Object.fromEntries(config.apis.map((api) => [api.name, api.contract.ms.lease]));
  leases.set(config, known);
  return known;
}

/** Whether it is sure to commit before the customer's next job starts, which may read what this one has written. */
const commitsInOrder = (ending: AttemptEnding) =>
  !isCompletion(ending) || (ending.effects.records === null && ending.result.length <= MAX_ROW_BYTES.answer);

/** Runs due jobs, which customers take turns to supply. */
export function jobWorker(runtime: Runtime): Service {
  const { store, node } = runtime;

  async function perform(started: StartedJob, attempt: Attempt, startedAt: number, free: () => void) {
    const { jobId, customerId, operationId } = started.ids;
    const lease = { customerId, operationId, jobId, fence: started.fence };
    attempt.hold(lease, started.job.attempts, started.leaseMs, startedAt);
    const settle = (ending: AttemptEnding) =>
      persist(runtime, { job_id: jobId }, (now) => store.write.settleJob({ ending, now, ...lease }));

    const ticket = new Ticket(runtime.shares);
    ticket.join(started.job.api, customerId);
    const ending = await runAttempt(runtime, started, attempt, lease, ticket).catch((error) =>
      failureOf(toProblem(runtime, error, { job_id: jobId })),
    );
    const conflict = () => failureOf(new Problem("concurrent_update"));
    if (commitsInOrder(ending)) free();
    await commitOrInstead(settle, ending, conflict).finally(() => ticket.leave());
    // Its end may have dropped a large request, and a customer can bring many of those between two sweeps.
    if (isLarge(started.request?.body)) runtime.loop.wake("body sweeper");
  }

  return workers(runtime, {
    name: "jobs",
    concurrency: () => runtime.config.jobs.concurrency,
    due: store.read.dueJobs,
    customerOf: ({ ids }) => ids.customerId,
    idOf: ({ ids }) => ids.jobId,
    async start({ ids, request }, now) {
      const leaseMsByApi = leasesOf(runtime.config);
      const started = await store.write.startJob({ node, leaseMsByApi, pauses: runtime.directory.pauses, now, ...ids });
      return started && { ids, request, ...started };
    },
    perform,
  });
}
