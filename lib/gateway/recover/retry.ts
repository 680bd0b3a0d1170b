import { setTimeout as sleep } from "node:timers/promises";
import { Attempt } from "../../runtime/attempt.ts";
import type { CallWork } from "../work.ts";
import { askTimes, carryOut } from "./ask.ts";

/** A quick `recover` saves the caller another retry, and a slow one costs it no more than this. */
const WAIT_MS = 200;

/**
 * For a retry that found its key held, on a route with `recover`. `early` asks now, whatever the back-off.
 * Says whether the key may have been settled, is still being looked into, or is beyond what `recover` knows.
 */
export async function recoverForRetry(work: CallWork, operationId: string, customerId: string, early: boolean) {
  const { runtime, call, route } = work;
  const { store, node, clock, attempts } = runtime;
  const args = { customerId, operationId, early, node, ...askTimes(route.timeoutMs) };
  const ask = await store.write.beginAsk({ ...args, now: clock.now() });
  if (ask.kind === "not_held") return "changed";
  const meanwhile = ask.atALoss ? "unknown" : "in_progress";
  if (ask.kind === "not_now") return meanwhile;

  const attempt = new Attempt(operationId);
  attempts.add(attempt);
  const asked = carryOut(runtime, ask, attempt).finally(() => {
    attempts.delete(attempt);
    attempt.retire();
  });
  // It weighs on the customer's share of the node for as long as it takes.
  call.aftermath = asked.then(() => {});
  return Promise.race([asked.then((knew) => (knew ? "changed" : "unknown")), sleep(WAIT_MS, meanwhile)]);
}
