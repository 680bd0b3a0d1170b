import type { Service } from "../base/loop.ts";
import { keepingUp } from "../runtime/keep-up.ts";
import type { Runtime } from "../runtime/runtime.ts";

const BATCH = 500;

/** Ends lapsed leases and expired holds, with their reservations, and reclaims space. */
export function sweeper({ store, clock, directory, load, attempts, logger }: Runtime): Service {
  const reclaim = keepingUp(load, (limit) => store.write.reclaim({ now: clock.now(), limit }));
  return {
    name: "sweeper",
    everyMs: 500,
    async run() {
      await directory.assertFit();
      if (directory.recovering) return false;

      const now = clock.now();
      const lapsed = await store.read.lapsedOperations({ now, limit: BATCH });
      // This node's own leases lapse when it cannot renew them, as on a full disk. Their results are still to come.
      const own = new Set(lapsed.length > 0 ? Array.from(attempts, ({ operationId }) => operationId) : []);
      await Promise.all(
        lapsed.map(async ({ customerId, operationId }) => {
          if (own.has(operationId)) return;
          const ended = await store.write.lapse({ customerId, operationId, now });
          if (!ended) return;
          const ids = { operation_id: operationId, job_id: ended.jobId ?? undefined };
          logger.warn(ids, "A lease lapsed: the node that ran the attempt stopped or stalled");
        }),
      );
      return (await reclaim()) || lapsed.length === BATCH;
    },
  };
}
