import type { Service } from "../base/loop.ts";
import { keepingUp } from "../runtime/keep-up.ts";
import { SetAside } from "../runtime/rejections.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { isLasting } from "../store/protocol.ts";

const BATCH = 500;

/** Ends lapsed leases and expired holds, with their reservations, and reclaims space. */
export function sweeper(runtime: Runtime): Service {
  const { store, clock, directory, shares, attempts, logger } = runtime;
  const setAside = new SetAside(runtime, "sweeper");

  const reclaim = keepingUp(shares, async (limit) => {
    const args = { now: clock.now(), limit, except: setAside.ids, retentionMs: runtime.config.retention.requestsMs };
    try {
      return await store.write.reclaim(args);
    } catch (error) {
      if (!isLasting(error)) throw error;
      const ids = (await store.read.expiredOperations(args)).map(({ id }) => id);
      await setAside.writeAllBut(ids, (only) => store.write.reclaim({ ...args, only }));
      return { deleted: ids.length, more: ids.length === limit };
    }
  });

  return {
    name: "sweeper",
    everyMs: 1000,
    async run() {
      await directory.assertFit();
      if (directory.recovering) return false;

      const now = clock.now();
      const lapsed = await store.read.lapsedOperations({ now, limit: BATCH, except: setAside.ids });
      // This node's own leases lapse when it cannot renew them, as on a full disk. Their results are still to come.
      const own = new Set(lapsed.length > 0 ? Array.from(attempts, ({ operationId }) => operationId) : []);
      await Promise.all(
        lapsed.map(async ({ customerId, operationId }) => {
          if (own.has(operationId)) return;
          const ended = await store.write
            .lapse({ customerId, operationId, now })
            .catch((error) => setAside.add(operationId, error));
          if (!ended) return;
          const ids = { operation_id: operationId, job_id: ended.jobId ?? undefined };
          logger.warn(ids, "A lease lapsed: the node that ran the attempt stopped or stalled");
        }),
      );
      return (await reclaim()) || lapsed.length === BATCH;
    },
  };
}

/** Deletes the large bodies that no row names any more. */
export const bodySweeper = ({ store, clock, directory }: Runtime): Service => ({
  name: "body sweeper",
  everyMs: 2000,
  async run() {
    await directory.assertFit();
    return store.write.sweepBodies({ now: clock.now() });
  },
});
