// Both queries give two sums by customer: `owed`, what the month added to its bill, and `changeSince`, how far its
// ordinary credit has moved since the month ended. Charges come from their monthly totals, and the rest from the ledger.
import { and, type Column, eq, gte, inArray, isNotNull, lt, max, or, type SQL, sql } from "drizzle-orm";
import type { Queries } from "../session.ts";
import { IS_NO_CHARGE } from "./ledger.ts";
import { total } from "./sums.ts";

/** Some customers, or all of an API's. */
export type Debtors = { ids: string[] } | { api: string };

function isDebtor({ db, tables: { customers } }: Queries, customerId: Column, debtors: Debtors) {
  if ("ids" in debtors) return inArray(customerId, debtors.ids);
  return inArray(customerId, db.select({ id: customers.id }).from(customers).where(eq(customers.api, debtors.api)));
}

const totalWhere = (condition: SQL | undefined, value: SQL) => total(sql`case when ${condition} then ${value} end`);

export const lastMonthWithTotals = async ({ db, tables: { monthlyTotals: totals } }: Queries) =>
  (await db.select({ month: max(totals.month) }).from(totals))[0]?.month;

/** `months` are `month` and those after it. They are listed, and not a range, so that the primary key finds customers. */
export function totalsOfMonths(q: Queries, debtors: Debtors, month: string, months: string[]) {
  const totals = q.tables.monthlyTotals;
  const { customerId, charged, covered, refunded } = totals;
  return q.db
    .select({
      customerId,
      owed: totalWhere(eq(totals.month, month), sql`${charged} - ${covered} - ${refunded}`),
      changeSince: totalWhere(sql`${totals.month} > ${month}`, sql`${covered} - ${charged}`),
    })
    .from(totals)
    .where(and(inArray(totals.month, months), isDebtor(q, customerId, debtors)))
    .groupBy(customerId);
}

/** The month's `start` and `end` are the IDs that bound it. */
export function entriesSince(q: Queries, debtors: Debtors, { start, end }: { start: string; end: string }) {
  const { id, customerId, kind, amount, expiring, expiresAt, grantId } = q.tables.ledger;
  // Undoing the month's own ordinary grant adds nothing: the charges that it paid are owed in any case.
  const isOwed = and(eq(kind, "reversal"), lt(id, end), or(lt(grantId, start), isNotNull(expiresAt)));
  return q.db
    .select({
      customerId,
      owed: totalWhere(isOwed, sql`${expiring} - ${amount}`),
      changeSince: totalWhere(gte(id, end), sql`${amount} - ${expiring}`),
    })
    .from(q.tables.ledger)
    .where(and(isDebtor(q, customerId, debtors), IS_NO_CHARGE, gte(id, start)))
    .groupBy(customerId);
}

export const balancesOfApi = ({ db, tables: { customers } }: Queries, api: string) =>
  db
    .select({ id: customers.id, balance: customers.balance, expiring: customers.expiring })
    .from(customers)
    .where(eq(customers.api, api));
