import type { Service } from "../base/loop.ts";
import { SECOND } from "../base/util/time.ts";
import { MIB } from "../base/util/units.ts";
import type { Runtime } from "./runtime.ts";

/** Calls wait while a SQLite file is compacted, so a larger one is left to `oncegate compact`. */
const MAX_COMPACTED_BYTES = 256 * MIB;

/** Works on an erasure for about this long. It stops sooner if its round is over. */
export async function continueErasure(runtime: Runtime, id: string, patienceMs: number): Promise<void> {
  const { store, clock } = runtime;
  const deadline = performance.now() + patienceMs;
  while (performance.now() < deadline && !runtime.stopping) {
    const state = await store.write.eraseSome({ id, now: clock.now() });
    if (state === "more") continue;
    if (state === "waiting") return;
    if (state === "removed") await clearFiles(runtime);
    return store.write.endErasureRound({ id });
  }
}

/** SQLite leaves what it deletes in its file's free space, and in its log, until it writes over them. */
async function clearFiles({ store, attention }: Runtime): Promise<void> {
  // First too, because this is what a long report prevents, and it costs far less to try again than compacting does.
  await store.write.emptyLog();
  if (await store.write.compactFile({ maxBytes: MAX_COMPACTED_BYTES })) await store.write.emptyLog();
  else attention.report({ type: "store.uncompacted" });
}

/** Finishes erasures that were too large for their call or were interrupted, and makes each one's last round. */
export const eraser = (runtime: Runtime): Service => ({
  name: "eraser",
  everyMs: 10 * SECOND,
  async run() {
    await runtime.directory.assertFit();
    const id = await runtime.store.read.dueErasure({ now: runtime.clock.now() });
    if (id !== null) await continueErasure(runtime, id, 5 * SECOND);
    return id !== null;
  },
});
