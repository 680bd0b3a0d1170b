import {
  type CredentialLookup,
  deleteSetupLinks,
  insertCredential,
  takeCredential,
} from "../../../../db/queries/credentials.ts";
import { takeLock } from "../../../../db/queries/settings.ts";
import { hasUsers, insertUser, updateUser, userById } from "../../../../db/queries/users.ts";
import type { Queries } from "../../../../db/session.ts";
import type { Row } from "../../../../db/tables/index.ts";
import type { Credential } from "../credentials.ts";
import { ALREADY_SET_UP, DEAD_LINK, WRONG_PASSWORD } from "../messages.ts";
import type { Actor } from "./change.ts";
import { changed, refused } from "./change.ts";

const holderOf = ({ id, userId, name, role }: Credential): Actor => ({ id: userId ?? id, name, role });

async function open(q: Queries, session: Credential, after?: unknown) {
  await insertCredential(q, session);
  const actor = holderOf(session);
  return changed(actor, { target: actor.id, after, actor });
}

/** `user` is the row against which the password was checked. */
export async function signIn(q: Queries, { user, session }: { user: Row<"users">; session: Credential }) {
  await takeLock(q, "users");
  // The password may have been changed, to shut this very caller out, while it was being checked.
  if ((await userById(q, user))?.passwordHash !== user.passwordHash) return refused("unauthorized", WRONG_PASSWORD);
  await updateUser(q, user.id, { lastSignInAt: session.createdAt });
  return open(q, session);
}

export async function signInByLink(q: Queries, { link, session }: { link: CredentialLookup; session: Credential }) {
  return (await takeCredential(q, link)) ? open(q, session) : refused("unauthorized", DEAD_LINK);
}

export async function setUp(q: Queries, args: { link: CredentialLookup; user: Row<"users">; session: Credential }) {
  const { link, user, session } = args;
  await takeLock(q, "users");
  if (await hasUsers(q)) return refused("invalid_state", ALREADY_SET_UP);
  if (!(await takeCredential(q, link))) return refused("unauthorized", DEAD_LINK);
  await deleteSetupLinks(q);
  await insertUser(q, { ...user, lastSignInAt: session.createdAt });
  return open(q, session, { email: user.email, role: user.role });
}

export async function signOut(q: Queries, lookup: CredentialLookup) {
  const session = await takeCredential(q, lookup);
  const actor = session && holderOf(session);
  return changed(null, actor ? { target: actor.id, actor } : null);
}
