import { z } from "zod";
import { ROLES } from "../../../db/vocabulary.ts";
import { shownOnce, text, time, timestamp } from "../../base/fields.ts";
import { newCredential } from "../../domain/operators/credentials.ts";
import { tokenDocument } from "../../domain/operators/documents.ts";
import { role } from "../auth/users.ts";
import { defineCall } from "../call.ts";
import { invalid } from "../input.ts";
import { listInput, pageOf, paginate } from "../list.ts";

const tokenSchema = z.object({
  id: z.string(),
  name: z.string(),
  role: z.enum(ROLES),
  hint: z.string().describe("The secret's last characters."),
  created_at: timestamp,
  expires_at: timestamp.nullable(),
});

export const tokenCalls = [
  defineCall("POST /tokens", {
    role: "admin",
    summary: "Create a token for the ops API",
    action: "token.create",
    status: 201,
    input: z.strictObject({ name: text, role, expires_at: time.nullish().describe("By default it never expires.") }),
    output: tokenSchema.extend({ secret: shownOnce }),
    handler({ input: { name, role, expires_at: expiresAt }, now, commit }) {
      if (typeof expiresAt === "number" && expiresAt <= now) throw invalid("expires_at", "Must be in the future");
      const { row: token, secret } = newCredential("token", { name, role, expiresAt }, now);
      return commit("createToken", { token }, { secret });
    },
  }),

  defineCall("GET /tokens", {
    role: "admin",
    summary: "List tokens",
    input: listInput({}),
    output: pageOf(tokenSchema),
    handler: (context) => paginate(context, context.runtime.store.report.listTokens, tokenDocument),
  }),

  defineCall("DELETE /tokens/:id", {
    role: "admin",
    summary: "Revoke a token",
    action: "token.revoke",
    output: tokenSchema,
    handler: ({ params, commit }) => commit("revokeToken", { id: params.id }),
  }),
];
