import type { Service } from "../base/loop.ts";
import { HOUR, SECOND } from "../base/util/time.ts";
import type { Runtime } from "./runtime.ts";

export const HEARTBEAT_MS = 15 * SECOND;

/** Says in the store that this node is running, and with which config. */
export async function beat({ store, clock, node: name, startedAt, config }: Runtime): Promise<void> {
  const seenAt = clock.now();
  const node = { name, configDigest: config.digest, configLoadedAt: config.loadedAt, startedAt, seenAt };
  await store.write.recordNode({ node, forgetBefore: seenAt - HOUR });
}

export const heartbeat = (runtime: Runtime): Service => ({
  name: "heartbeat",
  everyMs: HEARTBEAT_MS,
  run: () => beat(runtime).then(() => false),
});
