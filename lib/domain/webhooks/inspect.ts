import { z } from "zod";
import type { Delivery, Endpoint } from "../../../db/tables/index.ts";
import { DELIVERY_STATUSES, DELIVERY_TYPES } from "../../../db/vocabulary.ts";
import { maskTarget } from "../../base/util/mask.ts";
import { iso, isoOrNull } from "../../base/util/time.ts";
import { endpointSchema, presentEndpoint } from "./endpoints.ts";

export const inspectedEndpointSchema = endpointSchema.extend({ customer_id: z.string() });

/** An endpoint as operators see it. */
export const inspectEndpoint = (endpoint: Endpoint): z.output<typeof inspectedEndpointSchema> => ({
  ...presentEndpoint(endpoint),
  url: maskTarget(endpoint.url),
  customer_id: endpoint.customerId,
});

export const deliverySchema = z.object({
  id: z.string(),
  event_id: z.string().describe("Sent as `webhook-id`, the same in every attempt."),
  type: z.enum(DELIVERY_TYPES),
  job_id: z.string().nullable().describe("Null for an event that is about the account."),
  api: z.string(),
  customer_id: z.string(),
  endpoint_id: z.string(),
  url: z.string(),
  status: z.enum(DELIVERY_STATUSES),
  attempts: z.int(),
  next_attempt_at: z.iso.datetime().nullable(),
  created_at: z.iso.datetime(),
  attempt_log: z.array(
    z.object({
      number: z.int(),
      node: z.string(),
      started_at: z.iso.datetime(),
      duration_ms: z.int(),
      status: z.int().nullable().describe("Null if no answer came."),
      error: z.string().nullable(),
      answer: z.string().describe("The first KiB of the receiver's answer."),
    }),
  ),
});

export const inspectDelivery = (delivery: Delivery): z.output<typeof deliverySchema> => ({
  id: delivery.id,
  event_id: delivery.eventId,
  type: delivery.type,
  job_id: delivery.jobId || null,
  api: delivery.api,
  customer_id: delivery.customerId,
  endpoint_id: delivery.endpointId,
  url: maskTarget(delivery.url),
  status: delivery.status,
  attempts: delivery.attempts,
  next_attempt_at: isoOrNull(delivery.status === "pending" ? delivery.runAt : null),
  created_at: iso(delivery.createdAt),
  attempt_log: delivery.attemptLog.map(({ startedAt, durationMs, ...attempt }) => ({
    ...attempt,
    started_at: iso(startedAt),
    duration_ms: durationMs,
  })),
});
