import { and, desc, eq, gt, inArray, isNull, lte, ne, or } from "drizzle-orm";
import type { Queries } from "../session.ts";
import type { Row, Tables } from "../tables/index.ts";
import type { CredentialKind } from "../tables/operators.ts";
import { type PageArgs, withinPage } from "./paging.ts";

export interface CredentialLookup {
  kind: CredentialKind;
  hash: string;
  now: number;
}

const isLive = (credentials: Tables["credentials"], { kind, hash, now }: CredentialLookup) =>
  and(
    eq(credentials.hash, hash),
    eq(credentials.kind, kind),
    or(isNull(credentials.expiresAt), gt(credentials.expiresAt, now)),
  );

export async function findCredential({ db, tables: { credentials, users } }: Queries, lookup: CredentialLookup) {
  const [found] = await db
    .select({ credential: credentials, user: { id: users.id, name: users.email, role: users.role } })
    .from(credentials)
    .leftJoin(users, eq(users.id, credentials.userId))
    .where(isLive(credentials, lookup));
  return found;
}

export async function insertCredential({ db, tables: { credentials } }: Queries, row: Row<"credentials">) {
  await db.insert(credentials).values(row);
}

/** Deletes a credential and gives it, so that of two who ask at once only one gets it. */
export const takeCredential = async ({ db, tables: { credentials } }: Queries, lookup: CredentialLookup) =>
  (await db.delete(credentials).where(isLive(credentials, lookup)).returning())[0];

const isToken = (credentials: Tables["credentials"]) => eq(credentials.kind, "token");

export const listTokens = ({ db, tables: { credentials } }: Queries, page: PageArgs) =>
  db
    .select()
    .from(credentials)
    .where(and(isToken(credentials), withinPage(credentials.id, page)))
    .orderBy(desc(credentials.id))
    .limit(page.limit);

export async function deleteToken({ db, tables: { credentials } }: Queries, id: string) {
  const [deleted] = await db
    .delete(credentials)
    .where(and(isToken(credentials), eq(credentials.id, id)))
    .returning();
  return deleted;
}

/** Signs a user out everywhere, except in the session whose hash is `keep`. */
export async function deleteSessions({ db, tables: { credentials } }: Queries, userId: string, keep = "") {
  await db.delete(credentials).where(and(eq(credentials.userId, userId), ne(credentials.hash, keep)));
}

export async function deleteSetupLinks({ db, tables: { credentials } }: Queries) {
  await db.delete(credentials).where(eq(credentials.kind, "setup"));
}

/** Returns how many it deleted. An expired token stays, so that an admin can see why it stopped working. */
export async function deleteExpiredCredentials({ db, tables: { credentials } }: Queries, now: number, limit: number) {
  const { id, kind, expiresAt } = credentials;
  const expired = db
    .select({ id })
    .from(credentials)
    .where(and(ne(kind, "token"), lte(expiresAt, now)))
    .limit(limit);
  return (await db.delete(credentials).where(inArray(id, expired)).returning({ id })).length;
}
