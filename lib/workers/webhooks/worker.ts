import { credentialTime } from "../../base/clock.ts";
import type { Service } from "../../base/loop.ts";
import { SECOND } from "../../base/util/time.ts";
import { aroundResult } from "../../domain/jobs/document.ts";
import type { DeliveryEnding, startDelivery } from "../../domain/webhooks/commands.ts";
import type { Attempt } from "../../runtime/attempt.ts";
import { persist } from "../../runtime/persist.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { Ticket } from "../../runtime/shares/ticket.ts";
import { readLargeBody } from "../../store/read-large.ts";
import { workers } from "../workers.ts";
import { nextWaitMs } from "./schedule.ts";
import { DEADLINE_MS, type Message, type Receipt, send } from "./send.ts";

type StartedDelivery = NonNullable<Awaited<ReturnType<typeof startDelivery>>>;

/** Longer than any attempt, so it needs no renewal. */
export const LEASE_MS = DEADLINE_MS + 5 * SECOND;
const CONCURRENCY = 512;

/** Sends due deliveries, which endpoints take turns to supply, and deletes old ones. */
export function webhookServices(runtime: Runtime): Service[] {
  const { store, clock, node, directory } = runtime;

  /** The event is read here and not by the writer, which everybody's calls wait for. */
  async function readAndSend(
    { lease: { customerId }, api, message }: StartedDelivery,
    attempt: Attempt,
  ): Promise<Receipt> {
    const event = await store.read.getEvent({ customerId, eventId: message.eventId });
    if (!event) return { status: null, error: "The event is no longer stored.", answer: "" };
    const sendBody = (body: Message["body"], pace?: () => Promise<void>) =>
      send(
        { ...message, body },
        { now: credentialTime(clock), allowHosts: runtime.config.webhooks.allowHosts, signal: attempt.signal, pace },
      );
    const { largeResult } = event;
    if (!largeResult) return sendBody(event.body);

    const ticket = new Ticket(runtime.shares);
    ticket.join(api, customerId);
    try {
      const reserve = () => ticket.takeEventually("answer_memory", largeResult.length);
      const body = await readLargeBody(store, {
        customerId,
        body: largeResult,
        around: aroundResult(event.body),
        reserve,
      });
      return await sendBody(body, () => ticket.pace());
    } finally {
      ticket.leave();
    }
  }

  async function perform(started: StartedDelivery, attempt: Attempt, startedAt: number) {
    const { lease } = started;
    const { backoffMs: schedule } = runtime.config.webhooks;
    attempt.interruptible = true;
    const began = performance.now();
    const { retryAfterMs, ...receipt } = await readAndSend(started, attempt);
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
      customerOf: ({ customerId }) => customerId,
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
