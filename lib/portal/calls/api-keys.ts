import { apiKeySchema } from "../../domain/customers/api-keys.ts";
import { newApiKey } from "../../domain/customers/customers.ts";
import {
  apiKeysInput,
  createdApiKeySchema,
  listApiKeys,
  readTerms,
  rollApiKey,
  rollInput,
  termsInput,
} from "../../ops/api-keys.ts";
import type { BaseContext } from "../../ops/declare.ts";
import { pageOf } from "../../ops/list.ts";
import { defineCall, owned, type Visitor } from "../call.ts";

/** Only a customer's own creating stops here. Rolling may go past it, so that a full account can still rotate. */
export const MAX_ACTIVE_API_KEYS = 50;

const ownKey = async (context: Visitor & Pick<BaseContext<"/:id">, "runtime" | "params">) =>
  owned(context, "API key", await context.runtime.store.read.getApiKey({ id: context.params.id }));

export const apiKeyCalls = [
  defineCall("GET /api-keys", {
    role: "customer",
    summary: "List API keys",
    input: apiKeysInput,
    output: pageOf(apiKeySchema),
    handler: (context) => listApiKeys(context, context.customer.id),
  }),

  defineCall("POST /api-keys", {
    role: "customer",
    summary: "Create an API key",
    action: "api_key.create",
    status: 201,
    input: termsInput,
    output: createdApiKeySchema,
    handler(context) {
      const { customer, now, commit } = context;
      const { row: apiKey, secret } = newApiKey(customer, now, undefined, readTerms(context, customer.api));
      return commit("createApiKey", { apiKey, maxActive: MAX_ACTIVE_API_KEYS }, { secret });
    },
  }),

  defineCall("PATCH /api-keys/:id", {
    role: "customer",
    summary: "Change an API key's name, scopes or expiry",
    action: "api_key.update",
    input: termsInput,
    output: apiKeySchema,
    async handler(context) {
      const { id, api } = await ownKey(context);
      return context.commit("updateApiKey", { id, terms: readTerms(context, api), now: context.now });
    },
  }),

  defineCall("POST /api-keys/:id/roll", {
    role: "customer",
    summary: "Replace an API key with a like one",
    action: "api_key.roll",
    status: 201,
    input: rollInput,
    output: createdApiKeySchema,
    async handler(context) {
      const { id } = await ownKey(context);
      return rollApiKey(context, { id, owner: context.customer, maxActive: 2 * MAX_ACTIVE_API_KEYS });
    },
  }),

  defineCall("DELETE /api-keys/:id", {
    role: "customer",
    summary: "Revoke an API key",
    action: "api_key.revoke",
    output: apiKeySchema,
    handler: async (context) => context.commit("revokeApiKey", { id: (await ownKey(context)).id, now: context.now }),
  }),
];
