import { wholeBody } from "../../../db/queries/bodies.ts";
import { deliveryById } from "../../../db/queries/delivery-lists.ts";
import { endpointById } from "../../../db/queries/webhooks.ts";
import type { Queries } from "../../../db/session.ts";
import { utf8 } from "../../base/util/bytes.ts";
import { aroundResult } from "../jobs/document.ts";

/** A delivery with its endpoint, and the text that it sends. With `skipLarge`, a job's large result is null in that. */
export async function deliveryInFull(q: Queries, { id, skipLarge }: { id: string; skipLarge?: boolean }) {
  const delivery = await deliveryById(q, id);
  if (!delivery) return undefined;
  const event = await q.webhookEvents.get(delivery.eventId);
  const large = event && !skipLarge && (await wholeBody(q, delivery.customerId, event.largeResult));
  const body = large ? aroundResult(event.body).join(utf8(large)) : event?.body;
  return {
    delivery,
    endpoint: await endpointById(q, delivery.endpointId),
    body,
    resultOmitted: !large && !!event?.largeResult,
  };
}
