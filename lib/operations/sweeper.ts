import type { Service } from "../runtime/loop.ts";
import type { Runtime } from "../runtime/runtime.ts";

const BATCH = 500;

/** Ends lapsed leases and expired holds, with their reservations, and reclaims space. */
export function sweeper({ store, clock, directory, logger }: Runtime): Service {
  return {
    name: "sweeper",
    everyMs: 500,
    async run() {
      await directory.assertFit();
      if (directory.recovering) return false;

      const now = clock.now();
      const { lapsed, expired } = await store.read.overdue({ now, limit: BATCH });
      await Promise.all(
        lapsed.map(async ({ customerId, operationId }) => {
          const ended = await store.write.lapse({ customerId, operationId, now });
          if (!ended) return;
          const ids = { operation_id: operationId, job_id: ended.jobId ?? undefined };
          logger.warn(ids, "A lease lapsed: the node that ran the attempt stopped or stalled");
        }),
      );
      if (expired.length > 0) await store.write.reclaim({ expired, now });
      return lapsed.length === BATCH || expired.length === BATCH;
    },
  };
}
