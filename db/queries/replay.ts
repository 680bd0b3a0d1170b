import { and, desc, eq, gte, inArray, sql } from "drizzle-orm";
import type { Queries } from "../session.ts";
import { type Scan, scanBack, unindexed } from "./scan.ts";
import { total } from "./sums.ts";

export interface PoolOfPlan {
  api: string;
  plan: string;
  pool: string;
}

const onPlan = ({ tables: { customers } }: Queries, { api, plan }: PoolOfPlan) =>
  and(eq(customers.api, api), eq(customers.plan, plan));

/** When the customers of a plan called on a pool, newest first, whether or not they were admitted. */
export function callsOnPool(q: Queries, args: PoolOfPlan, scan: Scan) {
  const { requests, customers } = q.tables;
  const { at, customerId, apiKeyId, outcome } = requests;
  const owners = q.db.select({ id: customers.id }).from(customers).where(onPlan(q, args));
  const matches = unindexed(eq(requests.pool, args.pool), inArray(customerId, owners));
  return scanBack(q, { id: requests.id, indexed: undefined }, scan, (where, limit) =>
    q.db
      .select({ at, customerId, apiKeyId, outcome })
      .from(requests)
      .where(and(where, matches))
      .orderBy(desc(requests.id))
      .limit(limit),
  );
}

/** Those customers, each with all its calls on the pool by the rollups, which also count what the log dropped. */
export function callersOfPool(q: Queries, args: PoolOfPlan, since: number) {
  const { usage, customers } = q.tables;
  const { id, name, overrides } = customers;
  return q.db
    .select({
      id,
      name,
      overrides,
      counted: total(sql`${usage.admitted} + ${usage.windowRefusals} + ${usage.burstRefusals}`),
    })
    .from(customers)
    .innerJoin(usage, eq(usage.customerId, id))
    .where(and(onPlan(q, args), gte(usage.minute, since), eq(usage.pool, args.pool)))
    .groupBy(id);
}
