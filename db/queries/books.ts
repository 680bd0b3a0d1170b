import { and, between, count, eq, isNotNull, sql } from "drizzle-orm";
import type { Queries } from "../session.ts";
import { total } from "./sums.ts";

/** Customers' IDs, both ends included. */
export type CustomerSpan = [first: string, last: string];

export async function monthsWithTotals({ db, tables: { monthlyTotals } }: Queries) {
  return (await db.selectDistinct({ month: monthlyTotals.month }).from(monthlyTotals)).map(({ month }) => month);
}

/** The ledger summed by customer, kind, route and month. An entry outside the months given has the month `""`. */
export function ledgerSums(
  { db, tables: { ledger } }: Queries,
  customers: CustomerSpan,
  months: { month: string; start: number; end: number }[],
) {
  const { customerId, kind, route, createdAt } = ledger;
  // The databases share no date function, so the months' bounds are spelt out.
  const cases = months.map(({ month, start, end }) => sql`when ${between(createdAt, start, end - 1)} then ${month}`);
  const month = sql<string>`case when false then '' ${sql.join(cases, sql` `)} else '' end`;
  return db
    .select({ customerId, kind, route, month, amount: total(ledger.amount) })
    .from(ledger)
    .where(between(customerId, ...customers))
    .groupBy(sql`1, 2, 3, 4`);
}

export const totalsOfMonth = ({ db, tables: { monthlyTotals } }: Queries, customers: CustomerSpan, month: string) =>
  db
    .select()
    .from(monthlyTotals)
    .where(and(eq(monthlyTotals.month, month), between(monthlyTotals.customerId, ...customers)));

/** Open reservations, with those that are alike counted as one row. */
export function openReservations({ db, tables: { operations } }: Queries) {
  const { customerId, state, jobId, reserved, reservedQuotas } = operations;
  return db
    .select({ customerId, state, quotas: reservedQuotas, price: total(reserved), count: count(), jobs: count(jobId) })
    .from(operations)
    .where(isNotNull(reserved))
    .groupBy(customerId, state, reservedQuotas);
}
