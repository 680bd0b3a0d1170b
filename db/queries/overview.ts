import { eq, type SQL } from "drizzle-orm";
import type { PgTable } from "drizzle-orm/pg-core";
import type { Queries } from "../session.ts";
import { countUpTo } from "./counts.ts";

/** How far a new install has come. */
export async function firstSteps(q: Queries) {
  const { customers, traffic, apiKeys } = q.tables;
  const any = async (table: PgTable, where?: SQL) => (await countUpTo(q, 1, table, where)) > 0;
  const paying = eq(customers.trial, false);
  const [keyed] = await q.db
    .select({ id: apiKeys.id })
    .from(apiKeys)
    .innerJoin(customers, eq(customers.id, apiKeys.customerId))
    .where(paying)
    .limit(1);
  return {
    request: await any(traffic, eq(traffic.outcome, "executed")),
    customer: await any(customers, paying),
    apiKey: keyed !== undefined,
  };
}
