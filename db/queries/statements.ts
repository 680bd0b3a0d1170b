import { and, countDistinct, desc, eq, inArray, lte, max, sql } from "drizzle-orm";
import type { Queries } from "../session.ts";
import { cappedTotal, total } from "./sums.ts";

export const totalsOfCustomers = ({ db, tables: { monthlyTotals: totals } }: Queries, month: string, ids: string[]) =>
  db
    .select()
    .from(totals)
    .where(and(eq(totals.month, month), inArray(totals.customerId, ids)))
    .orderBy(desc(totals.charged), totals.route);

/** For each quota of these customers, the row of the last month up to `month` in which it changed. */
export function latestPeaks({ db, tables: { quotaPeaks: peaks } }: Queries, month: string, ids: string[]) {
  const { customerId, quota } = peaks;
  const latest = db
    .select({ customerId, quota, month: max(peaks.month) })
    .from(peaks)
    .where(and(inArray(customerId, ids), lte(peaks.month, month)))
    .groupBy(customerId, quota);
  return db
    .select()
    .from(peaks)
    .where(and(inArray(customerId, ids), sql`(${customerId}, ${quota}, ${peaks.month}) in ${latest}`));
}

/** A month's totals over all of an API's customers. */
export async function totalsOfApi({ db, tables }: Queries, { api, month }: { api: string; month: string }) {
  const { customers, monthlyTotals: totals } = tables;
  const ofApi = db.select({ id: customers.id }).from(customers).where(eq(customers.api, api));
  const where = and(eq(totals.month, month), inArray(totals.customerId, ofApi));
  const sums = {
    calls: total(totals.calls),
    charged: cappedTotal(totals.charged),
    refunded: cappedTotal(totals.refunded),
  };
  const [active] = await db
    .select({ customers: countDistinct(totals.customerId) })
    .from(totals)
    .where(where);
  const routes = await db
    .select({ route: totals.route, ...sums })
    .from(totals)
    .where(where)
    .groupBy(totals.route)
    .orderBy(desc(sums.charged), totals.route);
  return { customers: active?.customers ?? 0, routes };
}
