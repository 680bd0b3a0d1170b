import { setTimeout as sleep } from "node:timers/promises";
import { HOUR } from "../base/util/time.ts";
import type { Runtime } from "./runtime.ts";

const PAUSE_MS = 200;
const PATIENCE_MS = HOUR;

/**
 * Repeats a command until the store takes it, so that a result outlives an outage. Undefined if it never does, or the
 * node closes first; the lease then lapses as after a crash.
 */
export async function persist<Result>(
  runtime: Runtime,
  ids: Record<string, string>,
  command: (now: number) => Promise<Result>,
): Promise<Result | undefined> {
  const deadline = performance.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await command(runtime.clock.now());
    } catch (error) {
      if (runtime.closed || performance.now() > deadline) {
        runtime.logger.error({ ...ids, cause: (error as Error).message }, "A result could not be stored, and is lost");
        return undefined;
      }
      await sleep(PAUSE_MS);
    }
  }
}
