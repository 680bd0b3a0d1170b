import { z } from "zod";
import { DELIVERY_STATUSES, DELIVERY_TYPES, MAX_COUNTED } from "../../../db/vocabulary.ts";
import { oneOf, shownOnce, text, time } from "../../base/fields.ts";
import { newId } from "../../base/util/ids.ts";
import { iso } from "../../base/util/time.ts";
import { maskedJson } from "../../domain/jobs/inspect.ts";
import { createdEndpointSchema, endpointInput, newEndpoint } from "../../domain/webhooks/endpoints.ts";
import {
  deliverySchema,
  inspectDelivery,
  inspectEndpoint,
  inspectedEndpointSchema,
} from "../../domain/webhooks/inspect.ts";
import { rollInput } from "../api-keys.ts";
import { defineCall } from "../call.ts";
import { findCustomer, notFound } from "../find.ts";
import { idRange, listInput, pageOf, paginate, timeRange } from "../list.ts";
import { rollSecret, sendTestEvent, testEventSchema } from "../webhooks.ts";

const owners = { api: text, customer: text, endpoint: text };
const filters = { ...owners, job: text, type: oneOf(DELIVERY_TYPES), ...timeRange };
const listFilters = { ...filters, status: oneOf(DELIVERY_STATUSES) };

export const webhookCalls = [
  defineCall("POST /customers/:id/webhooks", {
    role: "operator",
    summary: "Create a webhook endpoint for a customer",
    action: "webhook.create",
    status: 201,
    input: endpointInput,
    output: inspectedEndpointSchema.extend({ secret: createdEndpointSchema.shape.secret.optional() }),
    async handler({ runtime, params, input, now, commit }) {
      const customer = await findCustomer(runtime, params.id);
      const endpoint = newEndpoint(runtime.config, { id: newId("whk", now), customerId: customer.id, ...input }, now);
      return commit("createWebhook", { endpoint }, { secret: endpoint.secret });
    },
  }),

  defineCall("GET /customers/:id/webhooks", {
    role: "viewer",
    summary: "List a customer's webhook endpoints",
    input: listInput({}),
    output: pageOf(inspectedEndpointSchema),
    async handler(context) {
      const { runtime, params } = context;
      const { id: customerId } = await findCustomer(runtime, params.id);
      return paginate(
        context,
        ({ before }) => runtime.store.read.getEndpoints({ customerId, before }),
        inspectEndpoint,
      );
    },
  }),

  defineCall("GET /webhooks/disabled", {
    role: "viewer",
    summary: "List the webhook endpoints that are disabled",
    input: listInput(owners),
    output: pageOf(inspectedEndpointSchema),
    handler(context) {
      const { runtime, input } = context;
      return paginate(
        context,
        (page) => runtime.store.report.listDisabledEndpoints({ ...input, ...page }),
        inspectEndpoint,
      );
    },
  }),

  defineCall("PATCH /webhooks/:id", {
    role: "operator",
    summary: "Disable a webhook endpoint, or enable it again",
    action: "webhook.update",
    input: z.strictObject({ disabled: z.boolean() }),
    output: inspectedEndpointSchema,
    handler: ({ params: { id }, input: { disabled }, now, commit }) => commit("updateWebhook", { id, disabled, now }),
  }),

  defineCall("POST /webhooks/:id/roll", {
    role: "operator",
    summary: "Replace an endpoint's signing secret, and sign with both during an overlap",
    action: "webhook.roll_secret",
    input: rollInput,
    output: inspectedEndpointSchema.extend({ secret: shownOnce }),
    handler: rollSecret,
  }),

  defineCall("POST /webhooks/:id/test", {
    role: "operator",
    summary: "Send an endpoint a test event",
    action: "webhook.test",
    status: 201,
    output: testEventSchema,
    handler: sendTestEvent,
  }),

  defineCall("DELETE /webhooks/:id", {
    role: "operator",
    summary: "Delete a webhook endpoint, and cancel the deliveries that wait for it",
    action: "webhook.delete",
    output: inspectedEndpointSchema,
    handler: ({ params: { id }, now, commit }) => commit("deleteWebhook", { id, now }),
  }),

  defineCall("GET /webhook-deliveries", {
    role: "viewer",
    summary: "List webhook deliveries, with their attempts",
    input: listInput(listFilters),
    output: pageOf(deliverySchema),
    handler(context) {
      const { runtime, input } = context;
      const filter = { ...input, ...idRange("dlv", input) };
      return paginate(context, (page) => runtime.store.report.listDeliveries({ ...filter, ...page }), inspectDelivery);
    },
  }),

  defineCall("GET /webhook-deliveries/counts", {
    role: "viewer",
    summary: `Count webhook deliveries by status, up to ${MAX_COUNTED} of each`,
    input: z.strictObject(filters).partial(),
    output: z.record(z.enum(DELIVERY_STATUSES), z.int()),
    handler: ({ runtime, input }) => runtime.store.report.countDeliveries({ ...input, ...idRange("dlv", input) }),
  }),

  defineCall("GET /webhook-deliveries/:id", {
    role: "viewer",
    summary: "Get a webhook delivery, with its event",
    output: deliverySchema.extend({
      endpoint: inspectedEndpointSchema.nullable().describe("Null once it is deleted."),
      event: z.unknown().describe("The body that is sent, with secrets masked."),
    }),
    async handler({ runtime, params: { id } }) {
      const found = await runtime.store.lookup.deliveryInFull({ id });
      if (!found) throw notFound("webhook delivery", id);
      const { delivery, endpoint, body = "null" } = found;
      return {
        ...inspectDelivery(delivery),
        endpoint: endpoint ? inspectEndpoint(endpoint) : null,
        event: maskedJson(body),
      };
    },
  }),

  defineCall("POST /webhook-deliveries/:id/resend", {
    role: "operator",
    summary: "Send a delivery again now, with the same event ID",
    action: "webhook_delivery.resend",
    output: deliverySchema,
    handler: ({ params: { id }, now, commit }) => commit("resendDelivery", { id, now }),
  }),

  defineCall("POST /webhook-deliveries/resend", {
    role: "operator",
    summary: "Send again every delivery that matches and has failed, or is waiting after a failure",
    action: "webhook_delivery.resend_failures",
    input: z
      .strictObject(owners)
      .partial()
      .extend({
        since: time.optional().describe("Only those that last failed since then."),
        filter: z.strictObject(listFilters).partial().optional().describe("The list's filters."),
        dry_run: z.boolean().default(false),
      })
      .refine(({ since, filter }) => since !== undefined || filter, { path: ["since"], error: "Give since or filter" }),
    output: z.object({
      count: z.int(),
      has_more: z.boolean().describe("There were too many for one call. Call again."),
    }),
    handler({ input: { dry_run: dryRun, since: failedSince, filter: listed = {}, ...owners }, now, commit }) {
      const { since, until, ...exact } = { ...owners, ...listed };
      const filter = { ...exact, ...idRange("dlv", listed), failedSince, now };
      const start = since ?? failedSince;
      const given = { ...exact, since: start && iso(start), until: until && iso(until) };
      return commit("resendFailures", { filter, given, dryRun });
    },
  }),
];
