import { and, desc, eq, inArray } from "drizzle-orm";
import type { Queries } from "../session.ts";
import { type IdRange, withinPage } from "./paging.ts";

export async function ledgerEntryById({ db, tables: { ledger } }: Queries, id: string) {
  return (await db.select().from(ledger).where(eq(ledger.id, id)))[0];
}

/** The newest operations that have or had one of these idempotency keys, whoever's they are. */
export async function operationsWithKey({ db, tables: { operations } }: Queries, keys: string[], limit: number) {
  if (keys.length === 0) return [];
  const { id, key } = operations;
  return db.select({ id }).from(operations).where(inArray(key, keys)).orderBy(desc(id)).limit(limit);
}

/** Those with exactly one of these names or external IDs. */
export async function customersCalled({ db, tables: { customers } }: Queries, texts: string[], limit: number) {
  if (texts.length === 0) return [];
  const having = (column: typeof customers.name | typeof customers.externalId) =>
    db.select().from(customers).where(inArray(column, texts)).orderBy(desc(customers.id)).limit(limit);
  return [...(await having(customers.externalId)), ...(await having(customers.name))];
}

/** An event's deliveries have its time in their IDs, which is the range given. */
export function deliveriesOfEvent({ db, tables }: Queries, eventId: string, range: IdRange, limit: number) {
  const { id, eventId: event } = tables.webhookDeliveries;
  return db
    .select({ id })
    .from(tables.webhookDeliveries)
    .where(and(withinPage(id, range), eq(event, eventId)))
    .limit(limit);
}

/** What a call to the ops API changed, within the range given. */
export const auditEntriesOfRequest = ({ db, tables: { audit } }: Queries, requestId: string, range: IdRange) =>
  db
    .select()
    .from(audit)
    .where(and(withinPage(audit.id, range), eq(audit.requestId, requestId)))
    .orderBy(audit.id)
    .limit(1);
