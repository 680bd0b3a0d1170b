import { z } from "zod";
import type { Delivery } from "../../../db/tables/index.ts";
import { DELIVERY_STATUSES } from "../../../db/vocabulary.ts";
import { oneOf, text } from "../../base/fields.ts";
import { maskedJson } from "../../domain/jobs/inspect.ts";
import { isListed } from "../../domain/webhooks/address.ts";
import { endpointSchema, presentEndpoint } from "../../domain/webhooks/endpoints.ts";
import { deliverySchema, inspectDelivery } from "../../domain/webhooks/inspect.ts";
import type { BaseContext } from "../../ops/declare.ts";
import { listInput, pageOf, paginate } from "../../ops/list.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { defineCall, owned, picked, type Visitor } from "../call.ts";

const attemptSchema = picked(deliverySchema.shape.attempt_log.element, [
  "number",
  "started_at",
  "duration_ms",
  "status",
  "error",
  "answer",
]);

const ownDeliverySchema = picked(deliverySchema, [
  "id",
  "event_id",
  "type",
  "job_id",
  "endpoint_id",
  "url",
  "status",
  "attempts",
  "next_attempt_at",
  "created_at",
]).extend({ attempt_log: z.array(attemptSchema) });

/** A host in `webhooks.allowHosts` may be the vendor's own, so a customer reads nothing that came back from it. */
function present({ config }: Runtime, delivery: Delivery) {
  if (!isListed(new URL(delivery.url), config.webhooks.allowHosts)) return inspectDelivery(delivery);
  const attemptLog = delivery.attemptLog.map((attempt) => ({
    ...attempt,
    error: attempt.status === null ? "No answer came." : attempt.error,
    answer: "",
  }));
  return inspectDelivery({ ...delivery, attemptLog });
}

async function ownDelivery(context: Visitor & Pick<BaseContext<"/:id">, "runtime" | "params">) {
  const lookup = { id: context.params.id, customerId: context.customer.id, skipLarge: true };
  const found = await context.runtime.store.scan.deliveryInFull(lookup);
  return { ...found, delivery: owned(context, "webhook delivery", found?.delivery) };
}

export const deliveryCalls = [
  defineCall("GET /webhook-deliveries", {
    role: "customer",
    summary: "List webhook deliveries, with their attempts",
    input: listInput({ endpoint: text, job: text, status: oneOf(DELIVERY_STATUSES) }),
    output: pageOf(ownDeliverySchema),
    handler(context) {
      const { runtime, customer, input } = context;
      const filter = { endpoint: input.endpoint, job: input.job, status: input.status };
      return paginate(
        context,
        (page) => runtime.store.scan.listOwnDeliveries({ ...filter, ...page, customerId: customer.id }),
        (delivery) => present(runtime, delivery),
      );
    },
  }),

  defineCall("GET /webhook-deliveries/:id", {
    role: "customer",
    summary: "Get a webhook delivery, with its event",
    output: ownDeliverySchema.extend({
      endpoint: endpointSchema.nullable(),
      event: z.unknown(),
      result_omitted: z.boolean(),
    }),
    async handler(context) {
      const { delivery, endpoint, body = "null", resultOmitted = false } = await ownDelivery(context);
      return {
        ...present(context.runtime, delivery),
        endpoint: endpoint ? presentEndpoint(endpoint) : null,
        event: maskedJson(body),
        result_omitted: resultOmitted,
      };
    },
  }),

  defineCall("POST /webhook-deliveries/:id/resend", {
    role: "customer",
    summary: "Send a delivery again now, with the same event ID",
    action: "webhook_delivery.resend",
    output: picked(deliverySchema, ["id", "status"]),
    async handler(context) {
      const { delivery } = await ownDelivery(context);
      return context.commit("resendDelivery", { id: delivery.id, now: context.now });
    },
  }),
];
