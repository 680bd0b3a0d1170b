import { z } from "zod";
import { shownOnce, timestamp } from "../../base/fields.ts";
import { newApiKey } from "../../domain/customers/customers.ts";
import { apiKeyDocument } from "../../domain/customers/document.ts";
import { defineCall } from "../call.ts";
import { findCustomer } from "../find.ts";
import { listInput, pageOf, paginate } from "../list.ts";
import { catchUpLog } from "../scan.ts";

const apiKeySchema = z.object({
  id: z.string(),
  customer_id: z.string(),
  hint: z.string().describe("The secret's last characters, unless it is short."),
  created_at: timestamp,
  last_used_at: timestamp.nullable().describe("To the minute."),
  revoked_at: timestamp.nullable(),
});

/** Longer than a name may be, since an existing credential can be a signed token. */
const importedSecret = z
  .string()
  .trim()
  .min(1, "Must not be empty")
  .max(4096)
  .regex(/^[!-~]*$/, "Use printable ASCII with no spaces, since it has to fit in a header");

export const apiKeyCalls = [
  defineCall("POST /customers/:id/api-keys", {
    role: "operator",
    summary: "Create an API key, or import one",
    action: "api_key.create",
    status: 201,
    input: z.strictObject({ secret: importedSecret.nullish().describe("An existing credential to import.") }),
    output: apiKeySchema.extend({ secret: shownOnce }),
    async handler({ runtime, params, input, now, commit }) {
      const { row, secret } = newApiKey(await findCustomer(runtime, params.id), now, input.secret ?? undefined);
      return commit("createApiKey", { apiKey: row }, { secret });
    },
  }),

  defineCall("GET /customers/:id/api-keys", {
    role: "viewer",
    summary: "List a customer's API keys",
    input: listInput({}),
    output: pageOf(apiKeySchema),
    async handler(context) {
      const { runtime, params } = context;
      const { id: customerId } = await findCustomer(runtime, params.id);
      await catchUpLog(runtime, true);
      return paginate(context, (page) => runtime.store.report.listApiKeys({ customerId, ...page }), apiKeyDocument);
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
