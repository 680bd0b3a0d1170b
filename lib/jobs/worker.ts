import { Problem } from "../contracts/problem.ts";
import { toProblem } from "../gateway/problems.ts";
import { Attempt } from "../operations/attempt.ts";
import type { Service } from "../runtime/loop.ts";
import { persist } from "../runtime/persist.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { newId } from "../util/ids.ts";
import { errorOf, runAttempt, type StartedJob } from "./attempt.ts";
import type { AttemptEnding } from "./commands.ts";

/** Keeps this node's workers busy with due jobs, which customers take turns to supply. */
export function jobWorker(runtime: Runtime): Service {
  const { store, clock, config, node, attempts, loop } = runtime;
  const leaseMsByApi = Object.fromEntries(config.apis.map(({ name, contract }) => [name, contract.ms.lease]));
  let busy = 0;
  let lastServed = "";

  async function work(started: StartedJob, startedAt: number) {
    const { id: jobId, customerId, operationId } = started.job;
    const lease = { customerId, operationId, jobId, fence: started.fence };
    const attempt = new Attempt(operationId);
    attempt.hold(lease, started.job.attempts, started.leaseMs, startedAt);
    const failure = (problem: Problem): AttemptEnding => ({ error: errorOf(problem), final: false });
    const settle = (ending: AttemptEnding) =>
      persist(runtime, { job_id: jobId }, (now) =>
        store.write.settleJob({ ...lease, ending, ledgerId: newId("led", now), now }),
      );

    busy++;
    attempts.add(attempt);
    const ending = await runAttempt(runtime, started, attempt, lease).catch((error) =>
      failure(toProblem(runtime, error, { job_id: jobId })),
    );
    if ((await settle(ending)) === "records_changed") await settle(failure(new Problem("concurrent_update")));
    attempts.delete(attempt);
    busy--;
    loop.wake("jobs");
  }

  return {
    name: "jobs",
    everyMs: 200,
    async run() {
      const limit = config.jobs.concurrency - busy;
      if (limit <= 0 || runtime.stopping) return false;
      await runtime.directory.assertFit();
      const now = clock.now();
      const due = await store.read.dueJobs({ after: lastServed, now, limit });
      lastServed = due.at(-1)?.customerId ?? lastServed;
      await Promise.all(
        due.map(async (ids) => {
          const started = await store.write.startJob({ ...ids, node, leaseMsByApi, now });
          if (started) void work(started, now);
          // Another node took it, which leaves this worker free for the next.
          else loop.wake("jobs");
        }),
      );
      return false;
    },
  };
}
