import { and, between, type Column, count, eq, inArray, isNotNull, sql } from "drizzle-orm";
import type { Queries } from "../session.ts";
import { IS_CHARGE, IS_NO_CHARGE } from "./ledger.ts";
import { total } from "./sums.ts";

/** Customers' IDs, both ends included. */
export type CustomerSpan = [first: string, last: string];

export async function monthsWithTotals({ db, tables: { monthlyTotals } }: Queries) {
  return (await db.selectDistinct({ month: monthlyTotals.month }).from(monthlyTotals)).map(({ month }) => month);
}

/** All of a customer's grants, or all of its expiries, can come to more than a JavaScript number holds exactly. */
const exactTotal = (column: Column) => sql`cast(${total(column)} as text)`.mapWith(BigInt);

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
    .select({
      customerId,
      kind,
      route,
      month,
      amount: exactTotal(ledger.amount),
      expiring: exactTotal(ledger.expiring),
    })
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
  const { customerId, state, jobId, reserved, reservedQuotas, reservedCredit } = operations;
  return db
    .select({
      customerId,
      state,
      quotas: reservedQuotas,
      shares: reservedCredit,
      price: total(reserved),
      count: count(),
      jobs: count(jobId),
      counted: total(operations.counted),
    })
    .from(operations)
    .where(isNotNull(reserved))
    .groupBy(customerId, state, reservedQuotas, reservedCredit);
}

/** The entries that are no charges, which are few enough to be read one by one. */
export function entriesBesidesCharges({ db, tables: { ledger } }: Queries, customers: CustomerSpan) {
  const { id, customerId, kind, amount, expiring, expiresAt, grantId, reference, plan, operationId } = ledger;
  return db
    .select({ id, customerId, kind, amount, expiring, expiresAt, grantId, reference, plan, operationId })
    .from(ledger)
    .where(and(between(customerId, ...customers), IS_NO_CHARGE));
}

/** The charges that these customers' refunds give back. */
export function refundedCharges({ db, tables: { ledger } }: Queries, customers: CustomerSpan) {
  const { customerId, kind, operationId, amount } = ledger;
  const refunded = db
    .select({ operationId })
    .from(ledger)
    .where(and(between(customerId, ...customers), IS_NO_CHARGE, eq(kind, "refund")));
  return db
    .select({ operationId, amount })
    .from(ledger)
    .where(and(inArray(operationId, refunded), IS_CHARGE));
}
