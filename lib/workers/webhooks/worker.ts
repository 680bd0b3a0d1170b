import { credentialTime } from "../../base/clock.ts";
import type { Service } from "../../base/loop.ts";
import { SECOND } from "../../base/util/time.ts";
import type { DeliveryEnding, startDelivery } from "../../domain/webhooks/commands.ts";
import type { Attempt } from "../../runtime/attempt.ts";
import { persist } from "../../runtime/persist.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { workers } from "../workers.ts";
import { nextWaitMs } from "./schedule.ts";
import { DEADLINE_MS, send } from "./send.ts";

type StartedDelivery = NonNullable<Awaited<ReturnType<typeof startDelivery>>>;

/** Longer than any attempt, so it needs no renewal. */
export const LEASE_MS = DEADLINE_MS + 5 * SECOND;
const CONCURRENCY = 512;

/** Sends due deliveries, which endpoints take turns to supply, and deletes old ones. */
export function webhookServices(runtime: Runtime): Service[] {
  const { store, clock, node, directory } = runtime;

  async function perform({ lease, message }: StartedDelivery, attempt: Attempt, startedAt: number) {
    const { allowHosts, backoffMs: schedule } = runtime.config.webhooks;
    attempt.interruptible = true;
    const began = performance.now();
    const options = { now: credentialTime(clock), allowHosts, signal: attempt.signal };
    const { retryAfterMs, ...receipt } = await send(message, options);
    const backoffMs = schedule.map((waitMs) => nextWaitMs(waitMs, retryAfterMs));
    const durationMs = Math.round(performance.now() - began);
    const ending: DeliveryEnding =
      attempt.aborted && receipt.status === null ? "interrupted" : { node, startedAt, durationMs, ...receipt };
    await persist(runtime, { delivery_id: lease.deliveryId }, (now) =>
      store.write.settleDelivery({ ending, backoffMs, now, ...lease }),
    );
  }

  return [
    workers(runtime, {
      name: "webhooks",
      concurrency: () => CONCURRENCY,
      due: store.read.dueDeliveries,
      idOf: ({ deliveryId }) => deliveryId,
      start: (ids, now) => store.write.startDelivery({ leaseMs: LEASE_MS, now, ...ids }),
      perform,
    }),
    {
      name: "webhook retention",
      everyMs: 10 * SECOND,
      async run() {
        await directory.assertFit();
        return store.write.pruneWebhooks({ before: clock.now() - runtime.config.retention.requestsMs, limit: 500 });
      },
    },
  ];
}
