import { and, count, eq, inArray, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import type { Queries } from "../session.ts";
import { type IdRange, withinPage } from "./paging.ts";
import { idRowsBack } from "./scan.ts";
import { total } from "./sums.ts";

interface Span extends IdRange {
  customerId: string;
  stepMs: number;
}

/** A literal, because PostgreSQL would not see that two placeholders make the same expression. */
export const startOfStep = (time: PgColumn, stepMs: number) =>
  sql`${time} - ${time} % ${sql.raw(stepMs.toFixed())}`.mapWith(Number);

/** The ID of a customer's request that lies `rows` back in the range, if it has that many. */
export const requestRowsBack = (q: Queries, { customerId, ...range }: Omit<Span, "stepMs">, rows: number) => {
  const { id, customerId: owner } = q.tables.requests;
  return idRowsBack(q, id, and(eq(owner, customerId), withinPage(id, range)), rows);
};

export function callsOverTime({ db, tables: { requests } }: Queries, { customerId, stepMs, ...range }: Span) {
  const at = startOfStep(requests.at, stepMs);
  return db
    .select({ at, status: requests.status, calls: count() })
    .from(requests)
    .where(and(eq(requests.customerId, customerId), withinPage(requests.id, range)))
    .groupBy(at, requests.status);
}

/** Charges less refunds. */
export function spendingOverTime({ db, tables: { ledger } }: Queries, { customerId, stepMs, ...range }: Span) {
  const at = startOfStep(ledger.createdAt, stepMs);
  return db
    .select({ at, spent: total(sql`-${ledger.amount}`) })
    .from(ledger)
    .where(
      and(eq(ledger.customerId, customerId), withinPage(ledger.id, range), inArray(ledger.kind, ["charge", "refund"])),
    )
    .groupBy(at);
}
