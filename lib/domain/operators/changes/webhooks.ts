import {
  deliveryById,
  type FailureFilter,
  failedDeliveryIds,
  restartFailedDeliveries,
} from "../../../../db/queries/delivery-lists.ts";
import { endpointById, setEndpointDisabled } from "../../../../db/queries/webhooks.ts";
import type { Queries } from "../../../../db/session.ts";
import type { Endpoint } from "../../../../db/tables/index.ts";
import { createEndpoint, deleteEndpoint } from "../../webhooks/commands.ts";
import { tooManyEndpoints } from "../../webhooks/endpoints.ts";
import { inspectDelivery, inspectEndpoint } from "../../webhooks/inspect.ts";
import { change, disable, lockDelivery, lockEndpoint } from "../../webhooks/lifecycle.ts";
import { changed, erased, missing, refused } from "./change.ts";

const RESENT_AT_ONCE = 5000;

/** Only the origin, since some receivers keep a secret in the path. */
const audited = ({ customerId, url, events }: Endpoint) => ({
  customer_id: customerId,
  origin: new URL(url).origin,
  events,
});

export async function createWebhook(q: Queries, { endpoint }: { endpoint: Endpoint }) {
  if ((await q.customers.get(endpoint.customerId))?.erasedAt) return erased(endpoint.customerId);
  if (!(await createEndpoint(q, endpoint))) return refused("invalid_state", tooManyEndpoints().message);
  return changed(inspectEndpoint(endpoint), { target: endpoint.id, after: audited(endpoint) });
}

export async function deleteWebhook(q: Queries, { id, now }: { id: string; now: number }) {
  const found = await endpointById(q, id);
  const endpoint = found && (await deleteEndpoint(q, { customerId: found.customerId, endpointId: id, now }));
  if (!endpoint) return missing("webhook endpoint", id);
  return changed(inspectEndpoint(endpoint), { target: id, before: audited(endpoint) });
}

export async function updateWebhook(q: Queries, { id, disabled, now }: { id: string; disabled: boolean; now: number }) {
  const found = await endpointById(q, id);
  const locked = found && (await lockEndpoint(q, { customerId: found.customerId, endpointId: id }));
  if (!locked) return missing("webhook endpoint", id);
  const { endpoint } = locked;
  if (disabled === (endpoint.disabledAt !== null)) return changed(inspectEndpoint(endpoint), null);
  await (disabled ? disable(q, id, now) : setEndpointDisabled(q, id, null));
  const effect = { target: id, before: { disabled: !disabled }, after: { customer_id: endpoint.customerId, disabled } };
  return changed(inspectEndpoint({ ...endpoint, disabledAt: disabled ? now : null }), effect);
}

/** At once, and if that fails, on the whole schedule again. */
export async function resendDelivery(q: Queries, { id, now }: { id: string; now: number }) {
  const found = await deliveryById(q, id);
  const delivery = found && (await lockDelivery(q, { customerId: found.customerId, deliveryId: id }));
  if (!delivery) return missing("webhook delivery", id);
  const { status, endpointId } = delivery;
  const endpoint = await endpointById(q, endpointId);
  if (!endpoint) return refused("invalid_state", "This delivery's endpoint has been deleted.");
  if (endpoint.disabledAt !== null)
    return refused("invalid_state", "This delivery's endpoint is disabled. Enable it first.");
  if (status === "sending") return refused("invalid_state", "This delivery is being sent right now.");
  change(q, delivery, { status: "pending", failures: 0, runAt: now }, now);
  const after = { customer_id: delivery.customerId, status: delivery.status };
  return changed(inspectDelivery(delivery), { target: id, before: { status }, after });
}

/** `given` is the filter as the operator wrote it, for the audit log. */
export async function resendFailures(q: Queries, args: { filter: FailureFilter; given: object; dryRun: boolean }) {
  const { filter, given, dryRun } = args;
  const found = (await failedDeliveryIds(q, filter, RESENT_AT_ONCE + 1)).length;
  const count = dryRun ? Math.min(found, RESENT_AT_ONCE) : await restartFailedDeliveries(q, filter, RESENT_AT_ONCE);
  const { customer, endpoint } = filter;
  const after = { ...given, count };
  const effect = dryRun || count === 0 ? null : { target: endpoint ?? customer ?? "webhook-deliveries", after };
  return changed({ count, has_more: found > RESENT_AT_ONCE }, effect);
}
