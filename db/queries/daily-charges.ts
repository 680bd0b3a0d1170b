import { and, count, eq, gt, lt, lte, max, sql } from "drizzle-orm";
import type { Queries } from "../session.ts";
import { unindexed } from "./scan.ts";
import { total } from "./sums.ts";

/** Sums by UTC day and route the charges among a customer's next `reach` ledger entries. `last` is the last of those. */
export async function sumCharges(
  q: Queries,
  args: { customerId: string; after: string; before: string; reach: number },
) {
  const { id, customerId, kind, route, amount, createdAt } = q.tables.ledger;
  const unread = and(eq(customerId, args.customerId), gt(id, args.after));
  const next = q.db
    .select({ id })
    .from(q.tables.ledger)
    .where(and(unread, lt(id, args.before)))
    .orderBy(id)
    .limit(args.reach)
    .as("next");
  const [{ last = null, entries = 0 } = {}] = await q.db.select({ last: max(next.id), entries: count() }).from(next);
  if (last === null) return { sums: [], last: args.after, hasMore: false };

  const day = sql<number>`${createdAt} - ${createdAt} % 86400000`.mapWith(Number);
  const sums = await q.db
    .select({ day, route, calls: count(), charged: total(sql`-${amount}`) })
    .from(q.tables.ledger)
    .where(and(unread, lte(id, last), unindexed(eq(kind, "charge"))))
    .groupBy(day, route);
  return { sums, last, hasMore: entries === args.reach };
}
