import { and, desc, eq, inArray, isNotNull, lte, sql } from "drizzle-orm";
import type { Queries } from "../session.ts";
import type { Row } from "../tables/index.ts";
import type { LedgerKind } from "../vocabulary.ts";
import { type IdRange, type PageArgs, withinPage } from "./paging.ts";
import { total } from "./sums.ts";

// The conditions of the ledger's partial indexes, which a query must spell out to use them.
export const IS_CHARGE = sql`kind = 'charge'`;
const IS_REFUND = sql`kind = 'refund'`;
export const IS_NO_CHARGE = sql`kind <> 'charge'`;

/** An operation's charge, if it has one, and its refunds, oldest first. */
export async function entriesOfOperation({ db, tables: { ledger } }: Queries, operationId: string) {
  const ofOperation = eq(ledger.operationId, operationId);
  const [charge] = await db.select().from(ledger).where(and(ofOperation, IS_CHARGE));
  const refunds = charge ? await db.select().from(ledger).where(and(ofOperation, IS_REFUND)).orderBy(ledger.id) : [];
  return { charge, refunds };
}

export async function ledgerOfOperation(q: Queries, operationId: string) {
  const { charge, refunds } = await entriesOfOperation(q, operationId);
  return charge ? [charge, ...refunds] : [];
}

export const entriesByReference = ({ db, tables: { ledger } }: Queries, customerId: string, reference: string) =>
  db
    .select()
    .from(ledger)
    .where(and(eq(ledger.customerId, customerId), isNotNull(ledger.reference), eq(ledger.reference, reference)));

/** The expiries and the reversals of some of a customer's grants. */
export const entriesAboutGrants = ({ db, tables: { ledger } }: Queries, customerId: string, grantIds: string[]) =>
  db
    .select()
    .from(ledger)
    .where(and(eq(ledger.customerId, customerId), IS_NO_CHARGE, inArray(ledger.grantId, grantIds)));

export type LedgerFilter = { customerId: string; kind?: LedgerKind; reference?: string } & IdRange;

/** Each entry comes with its running balance, what of it has been refunded, and whether it has been reversed. */
export async function listLedger(q: Queries, args: LedgerFilter & PageArgs) {
  const { db, tables } = q;
  const { ledger } = tables;
  const { customerId, kind, reference } = args;
  const entries = await db
    .select()
    .from(ledger)
    .where(
      and(
        eq(ledger.customerId, customerId),
        kind && and(eq(ledger.kind, kind), kind === "charge" ? undefined : IS_NO_CHARGE),
        reference === undefined ? undefined : and(eq(ledger.reference, reference), IS_NO_CHARGE),
        withinPage(ledger.id, args),
      ),
    )
    .orderBy(desc(ledger.id))
    .limit(args.limit);

  const charged = entries.flatMap(({ kind, operationId }) => (kind === "charge" && operationId) || []);
  const refunds = await db
    .select({ operationId: ledger.operationId, amount: total(ledger.amount) })
    .from(ledger)
    .where(and(inArray(ledger.operationId, charged), IS_REFUND))
    .groupBy(ledger.operationId);
  const refunded = new Map(refunds.map(({ operationId, amount }) => [operationId, amount]));
  const granted = entries.flatMap(({ kind, id }) => (kind === "grant" ? id : []));
  const takings = granted.length > 0 ? await entriesAboutGrants(q, customerId, granted) : [];
  const reversed = new Set(takings.flatMap(({ kind, grantId }) => (kind === "reversal" ? grantId : [])));
  const balances = await missingBalances(q, customerId, entries);

  return entries.map((entry) => ({
    ...entry,
    balance: entry.balance ?? balances.get(entry.id) ?? null,
    refunded: entry.kind === "charge" ? (refunded.get(entry.operationId) ?? 0) : 0,
    reversed: reversed.has(entry.id),
  }));
}

/** Adds up the running balances that entries from 0.1.0 lack. Takes entries newest first. */
async function missingBalances({ db, tables: { ledger } }: Queries, customerId: string, entries: Row<"ledger">[]) {
  const ids = entries.flatMap(({ id, balance }) => (balance === null ? id : []));
  if (ids[0] === undefined) return new Map<string, number>();
  const running = db
    .select({ id: ledger.id, sum: sql<number>`sum(${ledger.amount}) over (order by ${ledger.id})`.as("sum") })
    .from(ledger)
    .where(and(eq(ledger.customerId, customerId), lte(ledger.id, ids[0])))
    .as("running");
  const rows = await db.select().from(running).where(inArray(running.id, ids));
  return new Map(rows.map(({ id, sum }) => [id, sum]));
}
