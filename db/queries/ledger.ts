import { and, desc, eq, inArray } from "drizzle-orm";
import type { Queries } from "../session.ts";
import type { LedgerKind } from "../vocabulary.ts";
import { equalIfGiven, type IdRange, type PageArgs, withinPage } from "./paging.ts";

/** An operation's charge and its refund, as far as it has them. */
export async function entriesOfOperation({ db, tables: { ledger } }: Queries, operationId: string) {
  const entries = await db.select().from(ledger).where(eq(ledger.operationId, operationId));
  return {
    charge: entries.find(({ kind }) => kind === "charge"),
    refund: entries.find(({ kind }) => kind === "refund"),
  };
}

export type LedgerFilter = { customerId: string; kind?: LedgerKind } & IdRange;

/** Each entry says whether it is a charge that has been refunded. */
export async function listLedger({ db, tables: { ledger } }: Queries, args: LedgerFilter & PageArgs) {
  const entries = await db
    .select()
    .from(ledger)
    .where(
      and(eq(ledger.customerId, args.customerId), equalIfGiven(ledger.kind, args.kind), withinPage(ledger.id, args)),
    )
    .orderBy(desc(ledger.id))
    .limit(args.limit);
  const charged = entries.flatMap(({ kind, operationId }) => (kind === "charge" && operationId) || []);
  const refunds = await db
    .select({ operationId: ledger.operationId })
    .from(ledger)
    .where(and(inArray(ledger.operationId, charged), eq(ledger.kind, "refund")));
  const refunded = new Set(refunds.map(({ operationId }) => operationId));
  return entries.map((entry) => ({ ...entry, refunded: entry.kind === "charge" && refunded.has(entry.operationId) }));
}
