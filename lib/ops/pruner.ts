import type { Service } from "../runtime/loop.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { MINUTE } from "../util/time.ts";

/** Reclaims operators' expired sessions, links and idempotency keys. Expiry itself is checked on read. */
export const opsPruner = ({ store, clock, directory }: Runtime): Service => ({
  name: "ops pruner",
  everyMs: MINUTE,
  async run() {
    await directory.assertFit();
    return store.write.pruneOps({ now: clock.now(), limit: 500 });
  },
});
