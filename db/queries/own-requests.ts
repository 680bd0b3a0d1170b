import { and, desc, eq, inArray } from "drizzle-orm";
import type { Queries } from "../session.ts";
import { unindexed } from "./scan.ts";

/** A customer's newest operations that have or had one of these idempotency keys. */
export async function operationsOfCustomerWithKey(q: Queries, customerId: string, keys: string[], limit: number) {
  if (keys.length === 0) return [];
  const { operations } = q.tables;
  return q.db
    .select({ id: operations.id })
    .from(operations)
    .where(and(inArray(operations.key, keys), unindexed(eq(operations.customerId, customerId))))
    .orderBy(desc(operations.id))
    .limit(limit);
}
