import { and, between, eq, gt, inArray, isNotNull, type SQL, sql } from "drizzle-orm";
import type { Queries } from "../session.ts";
import type { CustomerSpan } from "./books.ts";
import { unindexed } from "./scan.ts";
import { total } from "./sums.ts";

/** UTC days, both ends included. */
export type Days = [first: string, last: string];

export type UsageScope = { days: Days } & ({ api: string } | { customerIds: string[] });

function within({ db, dialect, tables: { meterTotals, customers } }: Queries, scope: UsageScope): SQL | undefined {
  const whose =
    "api" in scope
      ? unindexed(
          inArray(
            meterTotals.customerId,
            db.select({ id: customers.id }).from(customers).where(eq(customers.api, scope.api)),
          ),
        )
      : dialect.oneOf(meterTotals.customerId, scope.customerIds);
  return and(whose, between(meterTotals.day, ...scope.days));
}

/** Usage by route, label and name, and `by` one more column. */
export function sumUsage(q: Queries, scope: UsageScope, by: "day" | "customerId") {
  const { route, label, name, calls, quantity, cost, [by]: group } = q.tables.meterTotals;
  const sums = { calls: total(calls), quantity: q.dialect.sumDecimals(quantity), cost: q.dialect.sumDecimals(cost) };
  return q.db
    .select({ group, route, label, name, ...sums })
    .from(q.tables.meterTotals)
    .where(within(q, scope))
    .groupBy(group, route, label, name)
    .orderBy(group, route, label, name);
}

export const meterTotalsOf = ({ db, tables: { meterTotals } }: Queries, customers: CustomerSpan) =>
  db
    .select()
    .from(meterTotals)
    .where(between(meterTotals.customerId, ...customers));

/** The next charges that have an exact cost, in the order of the index by customer. */
export function costedCharges(
  { db, tables: { ledger } }: Queries,
  [first, last]: CustomerSpan,
  after: { customerId: string; id: string } | undefined,
  limit: number,
) {
  const { id, customerId, route, createdAt, amount, cost, uncollected, metering } = ledger;
  const next = after && gt(sql`(${customerId}, ${id})`, sql`(${after.customerId}, ${after.id})`);
  return db
    .select({ id, customerId, route, createdAt, amount, cost, uncollected, metering })
    .from(ledger)
    .where(and(between(customerId, after?.customerId ?? first, last), next, isNotNull(cost)))
    .orderBy(customerId, id)
    .limit(limit);
}
