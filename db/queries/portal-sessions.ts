import { and, eq, gt, inArray, lte } from "drizzle-orm";
import type { Queries } from "../session.ts";
import type { Row } from "../tables/index.ts";

export type PortalSession = Row<"portalSessions">;
export type PortalLookup = Pick<PortalSession, "kind" | "hash"> & { api: string; now: number };

/** With its customer. Undefined once it has expired, and for a customer who is disabled or of another API. */
export async function findPortalSession(q: Queries, { kind, hash, api, now }: PortalLookup) {
  const { portalSessions: sessions, customers } = q.tables;
  const [found] = await q.db
    .select({ session: sessions, customer: customers })
    .from(sessions)
    .innerJoin(customers, eq(customers.id, sessions.customerId))
    .where(and(eq(sessions.hash, hash), eq(sessions.kind, kind), gt(sessions.expiresAt, now), eq(customers.api, api)));
  return found?.customer.disabled ? undefined : found;
}

export async function insertPortalSession({ db, tables }: Queries, session: PortalSession) {
  await db.insert(tables.portalSessions).values(session);
}

/** False if it was gone already. */
export async function deletePortalSession({ db, tables: { portalSessions: sessions } }: Queries, id: string) {
  return (await db.delete(sessions).where(eq(sessions.id, id)).returning({ id: sessions.id })).length > 0;
}

/** Its unused links too. */
export async function deletePortalSessionsOf({ db, tables: { portalSessions } }: Queries, customerId: string) {
  await db.delete(portalSessions).where(eq(portalSessions.customerId, customerId));
}

export async function deleteExpiredPortalSessions(q: Queries, now: number, limit: number) {
  const { portalSessions: sessions } = q.tables;
  const expired = q.db.select({ id: sessions.id }).from(sessions).where(lte(sessions.expiresAt, now)).limit(limit);
  return (await q.db.delete(sessions).where(inArray(sessions.id, expired)).returning({ id: sessions.id })).length;
}
