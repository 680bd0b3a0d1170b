import { endpointById, setEndpointSecrets } from "../../../../db/queries/webhooks.ts";
import type { Queries } from "../../../../db/session.ts";
import { TEST_EVENT } from "../../../../db/vocabulary.ts";
import { iso } from "../../../base/util/time.ts";
import { queueEvent } from "../../webhooks/events.ts";
import { inspectEndpoint } from "../../webhooks/inspect.ts";
import { lockEndpoint } from "../../webhooks/lifecycle.ts";
import { changed, missing, refused } from "./change.ts";

async function lock(q: Queries, endpointId: string) {
  const found = await endpointById(q, endpointId);
  return found && lockEndpoint(q, { customerId: found.customerId, endpointId });
}

/** Until the overlap ends, each delivery is signed with both secrets. A secret from an earlier roll stops at once. */
export async function rollWebhookSecret(
  q: Queries,
  args: { id: string; secret: string; overlapMs: number; now: number },
) {
  const { id, secret, overlapMs, now } = args;
  const { endpoint } = (await lock(q, id)) ?? {};
  if (!endpoint) return missing("webhook endpoint", id);
  const secrets = { secret, previous: overlapMs > 0 ? { secret: endpoint.secret, until: now + overlapMs } : null };
  await setEndpointSecrets(q, id, secrets);
  const after = { customer_id: endpoint.customerId, overlap_until: iso(now + overlapMs) };
  return changed(inspectEndpoint({ ...endpoint, ...secrets }), { target: id, after });
}

/** It is signed, retried and logged as any event is. `seed` is new, and the event's ID is made from it. */
export async function sendTestEvent(q: Queries, { id, seed, now }: { id: string; seed: string; now: number }) {
  const locked = await lock(q, id);
  if (!locked) return missing("webhook endpoint", id);
  const { customer, endpoint } = locked;
  if (endpoint.disabledAt !== null) return refused("invalid_state", "This endpoint is disabled. Enable it first.");
  const event = { type: TEST_EVENT, seed, json: () => JSON.stringify({ endpoint_id: id }) } as const;
  const [deliveryId = ""] = queueEvent(q, customer, [endpoint], event, now);
  return changed(
    { delivery_id: deliveryId },
    { target: id, after: { customer_id: customer.id, delivery_id: deliveryId } },
  );
}
