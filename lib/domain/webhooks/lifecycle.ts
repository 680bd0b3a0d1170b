import { endpointById, endWaitingDeliveries, setEndpointDisabled } from "../../../db/queries/webhooks.ts";
import type { Queries } from "../../../db/session.ts";
import type { Delivery, Endpoint } from "../../../db/tables/index.ts";

export interface DeliveryIds {
  customerId: string;
  deliveryId: string;
}

/** How many of an endpoint's deliveries end with it at once. Any more end as they fall due. */
const ENDED_AT_ONCE = 2000;

export async function lockDelivery(q: Queries, { customerId, deliveryId }: DeliveryIds) {
  await q.customers.get(customerId);
  const delivery = await q.webhookDeliveries.get(deliveryId);
  return delivery?.customerId === customerId ? delivery : undefined;
}

/** Undefined for another customer's endpoint too. */
export async function lockEndpoint(q: Queries, ids: { customerId: string; endpointId: string }) {
  const customer = await q.customers.get(ids.customerId);
  const endpoint = await endpointById(q, ids.endpointId);
  return customer && endpoint?.customerId === customer.id ? { customer, endpoint } : undefined;
}

/** Any change makes the attempt that was being sent stale. */
export function change(q: Queries, delivery: Delivery, changes: Partial<Delivery>, now: number): void {
  q.webhookDeliveries.update(delivery, { ...changes, fence: delivery.fence + 1, updatedAt: now });
}

/** A disabled endpoint's deliveries fail, and can be resent once it is enabled. A deleted one's are cancelled. */
export const statusWithout = (endpoint: Endpoint | undefined) => (endpoint ? "failed" : "cancelled");

export function abandonDeliveries(q: Queries, endpointId: string, status: "failed" | "cancelled", now: number) {
  return endWaitingDeliveries(q, endpointId, { status, updatedAt: now }, ENDED_AT_ONCE);
}

export async function disable(q: Queries, endpointId: string, now: number): Promise<void> {
  await setEndpointDisabled(q, endpointId, now);
  await abandonDeliveries(q, endpointId, "failed", now);
}
