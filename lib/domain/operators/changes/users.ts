import { deleteSessions, deleteSetupLinks } from "../../../../db/queries/credentials.ts";
import { takeLock } from "../../../../db/queries/settings.ts";
import * as users from "../../../../db/queries/users.ts";
import type { Queries } from "../../../../db/session.ts";
import type { Row } from "../../../../db/tables/index.ts";
import { userDocument } from "../documents.ts";
import { changed, missing, refused } from "./change.ts";

type User = Row<"users">;

const summary = ({ email, role }: User) => ({ email, role });
const isLastAdmin = async (q: Queries, { id, role }: User) => role === "admin" && !(await users.hasOtherAdmin(q, id));
const keepLastAdmin = ({ email }: User) => refused("invalid_state", `${email} is the only admin. Add another first.`);

export async function createUser(q: Queries, { user }: { user: User }) {
  await takeLock(q, "users");
  if (!(await users.insertUser(q, user))) return refused("invalid_state", `${user.email} has an account already.`);
  await deleteSetupLinks(q);
  return changed(userDocument(user), { target: user.id, after: summary(user) });
}

/** A new password ends the user's sessions, except the one whose hash is `keepSession`. */
export async function updateUser(
  q: Queries,
  args: Pick<User, "id"> & Partial<Pick<User, "role" | "passwordHash">> & { keepSession?: string },
) {
  await takeLock(q, "users");
  const user = await users.userById(q, args);
  if (!user) return missing("user", args.id);
  const { role = user.role, passwordHash = user.passwordHash } = args;
  if (role !== "admin" && (await isLastAdmin(q, user))) return keepLastAdmin(user);

  await users.updateUser(q, user.id, { role, passwordHash });
  if (args.passwordHash) await deleteSessions(q, user.id, args.keepSession);
  const after = { ...summary({ ...user, role }), ...(args.passwordHash && { password_changed: true }) };
  return changed(userDocument({ ...user, role }), { target: user.id, before: summary(user), after });
}

export async function removeUser(q: Queries, { id }: { id: string }) {
  await takeLock(q, "users");
  const user = await users.userById(q, { id });
  if (!user) return missing("user", id);
  if (await isLastAdmin(q, user)) return keepLastAdmin(user);
  await deleteSessions(q, id);
  await users.deleteUser(q, id);
  return changed(userDocument(user), { target: id, before: summary(user) });
}
