import type { Service } from "../base/loop.ts";
import { MINUTE } from "../base/util/time.ts";
import type { Runtime } from "../runtime/runtime.ts";

/** Reclaims operators' expired sessions, links and idempotency keys. Expiry itself is checked on read. */
export const opsPruner = ({ store, clock, directory }: Runtime): Service => ({
  name: "ops pruner",
  everyMs: MINUTE,
  async run() {
    await directory.assertFit();
    return store.write.pruneOps({ now: clock.now(), limit: 500 });
  },
});
