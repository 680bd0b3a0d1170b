import { z } from "zod";
import { apiKeySchema } from "../../domain/customers/api-keys.ts";
import { newApiKey } from "../../domain/customers/customers.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import {
  apiKeysInput,
  createdApiKeySchema,
  listApiKeys,
  readTerms,
  rollApiKey,
  rollInput,
  termsInput,
} from "../api-keys.ts";
import { defineCall } from "../call.ts";
import { findCustomer, notFound } from "../find.ts";
import { pageOf } from "../list.ts";

/** Longer than a name may be, since an existing credential can be a signed token. */
const importedSecret = z
  .string()
  .trim()
  .min(16, "Must be at least 16 characters, since a shorter one can be guessed")
  .max(4096)
  .regex(/^[!-~]*$/, "Use printable ASCII with no spaces, since it has to fit in a header");

async function findApiKey({ store }: Runtime, id: string) {
  const apiKey = await store.read.getApiKey({ id });
  if (!apiKey) throw notFound("API key", id);
  return apiKey;
}

export const apiKeyCalls = [
  defineCall("POST /customers/:id/api-keys", {
    role: "operator",
    summary: "Create an API key, or import one",
    action: "api_key.create",
    status: 201,
    input: termsInput.extend({ secret: importedSecret.nullish().describe("An existing credential to import.") }),
    output: createdApiKeySchema,
    async handler(context) {
      const { runtime, params, input, now, commit } = context;
      const customer = await findCustomer(runtime, params.id);
      const { row, secret } = newApiKey(customer, now, input.secret ?? undefined, readTerms(context, customer.api));
      return commit("createApiKey", { apiKey: row }, { secret });
    },
  }),

  defineCall("GET /customers/:id/api-keys", {
    role: "viewer",
    summary: "List a customer's API keys",
    input: apiKeysInput,
    output: pageOf(apiKeySchema),
    handler: async (context) => listApiKeys(context, (await findCustomer(context.runtime, context.params.id)).id),
  }),

  defineCall("PATCH /api-keys/:id", {
    role: "operator",
    summary: "Change an API key's name, scopes or expiry",
    action: "api_key.update",
    input: termsInput,
    output: apiKeySchema,
    async handler(context) {
      const { runtime, params, now, commit } = context;
      const { id, api } = await findApiKey(runtime, params.id);
      return commit("updateApiKey", { id, terms: readTerms(context, api), now });
    },
  }),

  defineCall("POST /api-keys/:id/roll", {
    role: "operator",
    summary: "Replace an API key with a like one, and let the old one expire after an overlap",
    action: "api_key.roll",
    status: 201,
    input: rollInput,
    output: createdApiKeySchema,
    async handler(context) {
      const { id, customerId, api } = await findApiKey(context.runtime, context.params.id);
      return rollApiKey(context, { id, owner: { id: customerId, api } });
    },
  }),

  defineCall("DELETE /api-keys/:id", {
    role: "operator",
    summary: "Revoke an API key",
    action: "api_key.revoke",
    output: apiKeySchema,
    handler: ({ params, now, commit }) => commit("revokeApiKey", { id: params.id, now }),
  }),
];
