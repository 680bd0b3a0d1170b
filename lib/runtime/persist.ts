import { setTimeout as sleep } from "node:timers/promises";
import { HOUR } from "../base/util/time.ts";
import { isLasting } from "../store/protocol.ts";
import { reportRejection } from "./rejections.ts";
import type { Runtime } from "./runtime.ts";

const PAUSE_MS = 200;
const PATIENCE_MS = HOUR;
/** More than one, because a constraint can also be broken by a race, which the next try wins. */
const MAX_REJECTIONS = 3;

/**
 * Repeats a command until the store takes it, so that a result outlives an outage. Undefined if it rejects it for good or
 * never answers, or the node closes first; the lease then lapses as after a crash.
 */
export async function persist<Result>(
  runtime: Runtime,
  ids: Record<string, string>,
  command: (now: number) => Promise<Result>,
): Promise<Result | undefined> {
  const deadline = performance.now() + PATIENCE_MS;
  for (let rejections = 0; ; ) {
    try {
      return await command(runtime.clock.now());
    } catch (error) {
      if (isLasting(error) && ++rejections === MAX_REJECTIONS)
        return void reportRejection(runtime, "results", ids, error);
      if (runtime.closed || performance.now() > deadline) {
        runtime.logger.error({ ...ids, cause: (error as Error).message }, "A result could not be stored, and is lost");
        return undefined;
      }
      await sleep(PAUSE_MS);
    }
  }
}
