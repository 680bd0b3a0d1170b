import type { Row } from "../../db/tables/index.ts";
import type { Service } from "../base/loop.ts";
import { idBoundary } from "../base/util/ids.ts";
import { HOUR, MINUTE, SECOND } from "../base/util/time.ts";
import type { Attempt } from "../runtime/attempt.ts";
import { persist } from "../runtime/persist.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { send } from "./webhooks/send.ts";
import { LEASE_MS } from "./webhooks/worker.ts";
import { workers } from "./workers.ts";

type Alert = Row<"alerts">;

const CONCURRENCY = 4;
/** How long a node without `alerts` leaves them to others, which midway through a deploy may have the option. */
const UNWANTED_MS = 10 * MINUTE;

/** Short at first, so that a receiver that comes back hears within a minute. */
const waitAfterFailure = ({ failures, createdAt }: Alert, now: number) =>
  now - createdAt > HOUR ? 5 * MINUTE : Math.min(2 ** failures, 30) * SECOND;

/** Sends each queued alert to the config's `alerts` until it is accepted, or the request log's retention has passed. */
export function alertServices(runtime: Runtime): Service[] {
  const { store, clock, directory } = runtime;

  async function perform(alert: Alert, attempt: Attempt) {
    const { alerts } = runtime.config;
    if (!alerts) return;
    const { id, body, failures } = alert;
    attempt.interruptible = true;
    // The address is the operator's own choice, so unlike a customer's it may be private.
    const options = { now: clock.now(), allowHosts: [new URL(alerts.url).hostname], signal: attempt.signal };
    const { error } = await send({ secret: "", ...alerts, eventId: id, body }, options);
    await persist(runtime, { alert_id: id }, (now) =>
      error === null
        ? store.write.deleteAlert({ id })
        : store.write.postponeAlert({ id, error, failures: failures + 1, runAt: now + waitAfterFailure(alert, now) }),
    );
  }

  return [
    workers(runtime, {
      name: "alerts",
      concurrency: () => (runtime.config.alerts ? CONCURRENCY : 0),
      due: async ({ now, limit, except }) =>
        (await store.read.dueAlerts({ now, limit, except })).map((item) => ({ owner: item.id, item })),
      idOf: ({ id }) => id,
      start: ({ id }, now) => store.write.leaseAlert({ id, now, leaseMs: LEASE_MS }),
      perform,
    }),
    {
      name: "alert retention",
      everyMs: MINUTE,
      async run() {
        await directory.assertFit();
        const { alerts, retention } = runtime.config;
        const keptMs = alerts ? Math.max(retention.requestsMs, UNWANTED_MS) : UNWANTED_MS;
        return store.write.pruneAlerts({ beforeId: idBoundary("alr", clock.now() - keptMs), limit: 500 });
      },
    },
  ];
}
