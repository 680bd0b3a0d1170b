import { z } from "zod";
import { ROLES } from "../../../db/vocabulary.ts";
import { timestamp } from "../../base/fields.ts";
import { userDocument } from "../../domain/operators/documents.ts";
import { hashPassword } from "../auth/passwords.ts";
import { newUser, userInput } from "../auth/users.ts";
import { defineCall } from "../call.ts";
import { listInput, pageOf, paginate } from "../list.ts";

export const userSchema = z.object({
  id: z.string(),
  email: z.string(),
  role: z.enum(ROLES),
  created_at: timestamp,
  last_sign_in_at: timestamp.nullable(),
});

export const userCalls = [
  defineCall("POST /users", {
    role: "admin",
    summary: "Create a dashboard account",
    action: "user.create",
    status: 201,
    input: userInput,
    output: userSchema,
    handler: async ({ input, now, commit }) => commit("createUser", { user: await newUser(input, now) }),
  }),

  defineCall("GET /users", {
    role: "admin",
    summary: "List dashboard accounts",
    input: listInput({}),
    output: pageOf(userSchema),
    handler: (context) => paginate(context, context.runtime.store.report.listUsers, userDocument),
  }),

  defineCall("PATCH /users/:id", {
    role: "admin",
    summary: "Change a user's role, or set a new password and end the user's sessions",
    action: "user.update",
    input: userInput.omit({ email: true }).partial(),
    output: userSchema,
    async handler({ params, input: { role, password }, commit }) {
      return commit("updateUser", { id: params.id, role, passwordHash: password && (await hashPassword(password)) });
    },
  }),

  defineCall("DELETE /users/:id", {
    role: "admin",
    summary: "Remove a dashboard account",
    action: "user.remove",
    output: userSchema,
    handler: ({ params, commit }) => commit("removeUser", { id: params.id }),
  }),
];
