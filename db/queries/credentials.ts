import { and, eq, gt, isNull, or } from "drizzle-orm";
import type { Queries } from "../session.ts";
import type { Tables } from "../tables/index.ts";
import type { CredentialKind } from "../tables/operators.ts";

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
