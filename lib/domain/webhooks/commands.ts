import * as webhooks from "../../../db/queries/webhooks.ts";
import type { Queries } from "../../../db/session.ts";
import type { Endpoint } from "../../../db/tables/index.ts";
import type { DeliveryAttempt } from "../../../db/tables/webhooks.ts";
import { idBoundary, timeOfId } from "../../base/util/ids.ts";
import { MAX_ENDPOINTS } from "./endpoints.ts";
import {
  abandonDeliveries,
  change,
  type DeliveryIds,
  disable,
  lockDelivery,
  lockEndpoint,
  statusWithout,
} from "./lifecycle.ts";

const LOGGED_ATTEMPTS = 30;
const GONE = 410;

/** Returns the endpoint with that ID, new or not. Null if the customer has too many. */
export async function createEndpoint(q: Queries, endpoint: Endpoint): Promise<Endpoint | null> {
  const customer = await q.customers.get(endpoint.customerId);
  const earlier = await webhooks.endpointById(q, endpoint.id);
  if (earlier) return earlier;
  if (!customer || customer.endpointCount >= MAX_ENDPOINTS) return null;
  q.customers.update(customer, { endpointCount: customer.endpointCount + 1 });
  await webhooks.insertEndpoint(q, endpoint);
  return endpoint;
}

/** Returns what was deleted. */
export async function deleteEndpoint(q: Queries, args: { customerId: string; endpointId: string; now: number }) {
  const locked = await lockEndpoint(q, args);
  if (!locked) return undefined;
  const { customer, endpoint } = locked;
  q.customers.update(customer, { endpointCount: customer.endpointCount - 1 });
  await webhooks.deleteEndpointRow(q, endpoint.id);
  await abandonDeliveries(q, endpoint.id, "cancelled", args.now);
  return endpoint;
}

/** Takes a lease, at whose end the delivery is due again. Null if another node was first, or nobody is to get it. */
export async function startDelivery(q: Queries, args: DeliveryIds & { leaseMs: number; now: number }) {
  const { customerId, deliveryId, now } = args;
  const delivery = await lockDelivery(q, args);
  if (!delivery || delivery.runAt === null || delivery.runAt > now) return null;
  const endpoint = await webhooks.endpointById(q, delivery.endpointId);
  if (endpoint?.disabledAt !== null) {
    change(q, delivery, { status: statusWithout(endpoint), runAt: null }, now);
    return null;
  }
  change(q, delivery, { status: "sending", runAt: now + args.leaseMs }, now);
  return {
    lease: { customerId, deliveryId, fence: delivery.fence },
    api: delivery.api,
    message: {
      url: endpoint.url,
      secret: endpoint.secret,
      previous: endpoint.previous,
      eventId: delivery.eventId,
    },
  };
}

export type DeliveryEnding = Omit<DeliveryAttempt, "number"> | "interrupted";

export async function settleDelivery(
  q: Queries,
  args: DeliveryIds & { fence: number; ending: DeliveryEnding; backoffMs: number[]; now: number },
): Promise<void> {
  const { ending, now } = args;
  const delivery = await lockDelivery(q, args);
  if (delivery?.fence !== args.fence) return;
  if (ending === "interrupted") return change(q, delivery, { status: "pending", runAt: now }, now);

  const attempts = delivery.attempts + 1;
  const attemptLog = [...delivery.attemptLog, { number: attempts, ...ending }].slice(-LOGGED_ATTEMPTS);
  const logged = { attempts, attemptLog, runAt: null };
  if (ending.error === null) return change(q, delivery, { ...logged, status: "delivered" }, now);

  const endpoint = await webhooks.endpointById(q, delivery.endpointId);
  const wanted = endpoint?.disabledAt === null && ending.status !== GONE;
  const waitMs = wanted ? args.backoffMs[delivery.failures] : undefined;
  const failed = { ...logged, failures: delivery.failures + 1 };
  if (waitMs === undefined) change(q, delivery, { ...failed, status: statusWithout(endpoint) }, now);
  else change(q, delivery, { ...failed, status: "pending", runAt: now + waitMs }, now);
  if (ending.status === GONE) await disable(q, delivery.endpointId, now);
}

/** One bounded step of retention. True if there may be more to do. */
export async function pruneWebhooks(q: Queries, { before, limit }: { before: number; limit: number }) {
  const deliveries = await webhooks.deleteDeliveriesBefore(q, idBoundary("dlv", before), limit);
  // An event has the time of its deliveries, so one that is older than every delivery has none.
  const oldest = timeOfId((await webhooks.oldestDeliveryId(q)) ?? "") ?? before;
  const events = await webhooks.deleteEventsBefore(q, idBoundary("evt", Math.min(before, oldest)), limit);
  return deliveries === limit || events === limit;
}
