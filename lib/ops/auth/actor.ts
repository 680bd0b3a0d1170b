import { ROLES, type Role } from "../../../db/vocabulary.ts";
import { credentialTime } from "../../base/clock.ts";
import { Problem } from "../../base/contracts/problem.ts";
import { header, type Incoming } from "../../base/http/message.ts";
import { sha256 } from "../../base/util/hash.ts";
import type { Actor } from "../../domain/operators/changes/change.ts";
import { bearerToken } from "../../gateway/admit/authenticate.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { assertOwnOrigin, OPS_COOKIE, readSessionCookie } from "./cookie.ts";
import { isSameSecret } from "./passwords.ts";

const ENVIRONMENT_ADMIN: Actor = { id: "admin_token", name: "ONCEGATE_ADMIN_TOKEN", role: "admin" };

/** Null if there is no credential, or none that is known. A bearer token wins over the cookie. */
export async function identify(runtime: Runtime, incoming: Incoming): Promise<Actor | null> {
  const { adminToken } = runtime.settings;
  const bearer = bearerToken(header(incoming.headers, "authorization"));
  if (bearer && adminToken && isSameSecret(bearer, adminToken)) return ENVIRONMENT_ADMIN;

  const secret = bearer ?? readSessionCookie(OPS_COOKIE, incoming);
  if (!secret) return null;
  if (!bearer) assertOwnOrigin(incoming, runtime.config);
  const lookup = {
    kind: bearer ? "token" : "session",
    hash: sha256(secret),
    now: credentialTime(runtime.clock),
  } as const;
  const found = await runtime.store.read.findCredential(lookup);
  if (!found) return null;
  const { id, name, role, userId } = found.credential;
  return userId === null ? { id, name, role } : found.user;
}

export function assertRole(actor: Actor | null, least: Role): void {
  if (!actor) {
    throw new Problem("unauthorized", "Sign in, or send an ops token as Authorization: Bearer. An API key is not one.");
  }
  if (ROLES.indexOf(actor.role) < ROLES.indexOf(least)) {
    throw new Problem("forbidden", `This needs the ${least} role, and yours is ${actor.role}.`);
  }
}
