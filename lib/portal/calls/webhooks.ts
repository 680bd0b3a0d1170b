import { z } from "zod";
import { shownOnce } from "../../base/fields.ts";
import { newId } from "../../base/util/ids.ts";
import { endpointInput, endpointSchema, newEndpoint, presentEndpoint } from "../../domain/webhooks/endpoints.ts";
import { rollInput } from "../../ops/api-keys.ts";
import type { BaseContext } from "../../ops/declare.ts";
import { rollSecret, sendTestEvent, testEventSchema } from "../../ops/webhooks.ts";
import { defineCall, owned, type Visitor } from "../call.ts";

const withSecret = endpointSchema.extend({ secret: shownOnce });

async function ownEndpoint(context: Visitor & Pick<BaseContext<"/:id">, "runtime" | "params">) {
  const endpoints = await context.runtime.store.read.getEndpoints({ customerId: context.customer.id });
  return owned(
    context,
    "webhook endpoint",
    endpoints.find(({ id }) => id === context.params.id),
  );
}

export const webhookCalls = [
  defineCall("GET /webhooks", {
    role: "customer",
    summary: "List webhook endpoints",
    output: z.object({ data: z.array(endpointSchema) }),
    async handler({ runtime, customer }) {
      return { data: (await runtime.store.read.getEndpoints({ customerId: customer.id })).map(presentEndpoint) };
    },
  }),

  defineCall("POST /webhooks", {
    role: "customer",
    summary: "Create a webhook endpoint",
    action: "webhook.create",
    status: 201,
    input: endpointInput,
    output: withSecret,
    handler({ runtime, customer, input, now, commit }) {
      const endpoint = newEndpoint(runtime.config, { id: newId("whk", now), customerId: customer.id, ...input }, now);
      return commit("createWebhook", { endpoint }, { secret: endpoint.secret });
    },
  }),

  defineCall("PATCH /webhooks/:id", {
    role: "customer",
    summary: "Disable a webhook endpoint, or enable it again",
    action: "webhook.update",
    input: z.strictObject({ disabled: z.boolean() }),
    output: endpointSchema,
    async handler(context) {
      const { id } = await ownEndpoint(context);
      return context.commit("updateWebhook", { id, disabled: context.input.disabled, now: context.now });
    },
  }),

  defineCall("DELETE /webhooks/:id", {
    role: "customer",
    summary: "Delete a webhook endpoint",
    action: "webhook.delete",
    output: endpointSchema,
    handler: async (context) =>
      context.commit("deleteWebhook", { id: (await ownEndpoint(context)).id, now: context.now }),
  }),

  defineCall("POST /webhooks/:id/roll", {
    role: "customer",
    summary: "Replace an endpoint's signing secret, and sign with both during an overlap",
    action: "webhook.roll_secret",
    input: rollInput,
    output: withSecret,
    handler: (context) => ownEndpoint(context).then(() => rollSecret(context)),
  }),

  defineCall("POST /webhooks/:id/test", {
    role: "customer",
    summary: "Send an endpoint a test event",
    action: "webhook.test",
    status: 201,
    output: testEventSchema,
    handler: (context) => ownEndpoint(context).then(() => sendTestEvent(context)),
  }),
];
