import { z } from "zod";
import type { Row } from "../../../db/tables/index.ts";
import { ROLES } from "../../../db/vocabulary.ts";
import { credentialTime } from "../../base/clock.ts";
import { Problem } from "../../base/contracts/problem.ts";
import { text } from "../../base/fields.ts";
import { sha256 } from "../../base/util/hash.ts";
import type { Actor } from "../../domain/operators/changes/change.ts";
import { type Credential, newCredential, SESSION_TTL_MS } from "../../domain/operators/credentials.ts";
import { ALREADY_SET_UP, DEAD_LINK, WRONG_PASSWORD } from "../../domain/operators/messages.ts";
import { OPS_COOKIE, readSessionCookie, sessionCookie } from "../auth/cookie.ts";
import { hashPassword } from "../auth/passwords.ts";
import { checkPassword } from "../auth/throttle.ts";
import { email, givenPassword, newPassword, newUser } from "../auth/users.ts";
import { type AnyContext, defineCall } from "../call.ts";
import { invalid } from "../input.ts";
import { LINK_HOLDER } from "../links.ts";
import { userSchema } from "./users.ts";

const sessionSchema = z.object({
  actor: z.object({ id: z.string(), name: z.string(), role: z.enum(ROLES) }).nullable(),
  setup_needed: z.boolean().describe("No account exists yet."),
});

type Exchange = Pick<AnyContext, "runtime" | "incoming" | "headers" | "now">;

const describe = async ({ runtime }: Exchange, actor: Actor | null) => ({
  actor,
  setup_needed: !(await runtime.store.read.hasUsers()),
});

/** Mints a session, and sets its cookie once `store` has stored it. Without a user, it is a link's holder's. */
async function open(exchange: Exchange, user: Row<"users"> | null, store: (session: Credential) => Promise<Actor>) {
  const { runtime, incoming, headers } = exchange;
  const holder = user ? { name: user.email, role: user.role, userId: user.id } : LINK_HOLDER;
  const { row, secret } = newCredential("session", holder, credentialTime(runtime.clock));
  const actor = await store(row);
  headers.append("set-cookie", sessionCookie(OPS_COOKIE, incoming, runtime.config, { secret, ttlMs: SESSION_TTL_MS }));
  return describe(exchange, actor);
}

const sessionHash = ({ incoming }: Exchange) => sha256(readSessionCookie(OPS_COOKIE, incoming) ?? "");

export const sessionCalls = [
  defineCall("GET /session", {
    role: "anyone",
    summary: "Say who is signed in",
    output: sessionSchema,
    handler: (context) => describe(context, context.actor),
  }),

  defineCall("POST /session", {
    role: "anyone",
    summary: "Sign in, and get the dashboard's cookie",
    action: "session.create",
    input: z.strictObject({ email: text.toLowerCase(), password: givenPassword }),
    output: sessionSchema,
    async handler(context) {
      const user = await checkPassword(context, context.input);
      if (!user) throw new Problem("unauthorized", WRONG_PASSWORD);
      return open(context, user, (session) => context.commit("signIn", { user, session }));
    },
  }),

  defineCall("POST /session/link", {
    role: "anyone",
    summary: "Sign in with a one-time link's token",
    action: "session.create",
    input: z.strictObject({ token: text }),
    output: sessionSchema,
    async handler(context) {
      const link = await findLink(context, "link", context.input.token);
      return open(context, null, (session) => context.commit("signInByLink", { link, session }));
    },
  }),

  defineCall("POST /setup", {
    role: "anyone",
    summary: "Create the first admin with the token that the server printed, and sign in",
    action: "user.create",
    input: z.strictObject({ token: text, email, password: newPassword }),
    output: sessionSchema,
    async handler(context) {
      const { runtime, input, now, commit } = context;
      if (await runtime.store.read.hasUsers()) throw new Problem("invalid_state", ALREADY_SET_UP);
      const link = await findLink(context, "setup", input.token);
      const user = await newUser({ ...input, role: "admin" }, now);
      return open(context, user, (session) => commit("setUp", { link, user, session }));
    },
  }),

  defineCall("DELETE /session", {
    role: "anyone",
    summary: "Sign out",
    action: "session.end",
    output: sessionSchema,
    async handler(context) {
      const { runtime, incoming, headers, actor, now, commit } = context;
      if (actor) await commit("signOut", { kind: "session", hash: sessionHash(context), now });
      headers.append("set-cookie", sessionCookie(OPS_COOKIE, incoming, runtime.config, null));
      return describe(context, null);
    },
  }),

  defineCall("PUT /session/password", {
    role: "viewer",
    summary: "Change your own password, and end your other sessions",
    action: "user.change_password",
    input: z.strictObject({ current_password: givenPassword, new_password: newPassword }),
    output: userSchema,
    async handler(context) {
      const { runtime, actor, input, commit, recall } = context;
      const account = await runtime.store.read.userById({ id: actor.id });
      if (!account) throw new Problem("invalid_state", "Only a user has a password, and this credential is no user's.");
      // On a retry, the current password is no longer the one that was sent.
      const earlier = await recall("updateUser");
      if (earlier) return earlier;
      if (!(await checkPassword(context, { email: account.email, password: input.current_password }))) {
        throw invalid("current_password", "That is not your password");
      }
      const passwordHash = await hashPassword(input.new_password);
      return commit("updateUser", { id: account.id, passwordHash, keepSession: sessionHash(context) });
    },
  }),
];

/** Checked on a reading lane first, so that a stranger's guesses cost neither a hash nor a write. */
async function findLink({ runtime, now }: Exchange, kind: "setup" | "link", token: string) {
  const link = { kind, hash: sha256(token), now };
  if (!(await runtime.store.read.findCredential(link))) throw new Problem("unauthorized", DEAD_LINK);
  return link;
}
