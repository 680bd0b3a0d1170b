import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "../base/util/time.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { rootCause } from "../store/protocol.ts";

/** How long a stopping node lets a delivery, or a job that is safe to rerun, go on before it leaves it to another. */
const JOB_GRACE_MS = 2 * SECOND;
/** How long it goes on trying to store results while the store is down. */
const OUTAGE_GRACE_MS = 30 * SECOND;
/** How long it waits past the longest timeout, for results to be stored and answers to be read. */
const LAST_GRACE_MS = 5 * SECOND;

/** Stops new work, waits for what is running, and closes all that the node has open. */
export async function stopRuntime(runtime: Runtime): Promise<void> {
  const { loop, log, store, counters } = runtime;
  runtime.stopping = true;
  for (const refuse of runtime.onStop) refuse();
  await drain(runtime);
  runtime.closed = true;
  await loop.stop();
  try {
    do await log.flush();
    while (log.isBehind(Number.POSITIVE_INFINITY));
    await runtime.attention.flush();
    await store.write.removeNode({ name: runtime.node });
  } catch (error) {
    runtime.logger.warn({ cause: rootCause(error) }, "The last rows of the request log could not be stored");
  }
  await Promise.all([store.close(), counters.close(), ...runtime.config.apis.map(({ backend }) => backend?.close())]);
}

async function drain({ shares, attempts, store, config, logger }: Runtime): Promise<void> {
  const began = performance.now();
  const deadline = began + config.longestWorkMs + LAST_GRACE_MS;
  let storeSeenAt = began;
  while (shares.inFlight > 0 || attempts.size > 0) {
    await sleep(20);
    const now = performance.now();
    if (now - began > JOB_GRACE_MS)
      for (const attempt of attempts) if (attempt.interruptible) attempt.abort("stopping");
    const storeIsUp = await store.write.ping().catch(() => false);
    if (storeIsUp) storeSeenAt = now;
    if (storeIsUp ? now > deadline : now - storeSeenAt > OUTAGE_GRACE_MS) {
      const left = { calls: shares.inFlight, attempts: attempts.size };
      return logger.error(left, "The time for stopping is up. What is still running ends as in a crash");
    }
  }
}
