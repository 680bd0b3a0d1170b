import { and, eq, gte, sql } from "drizzle-orm";
import type { Queries } from "../session.ts";
import type { Row } from "../tables/index.ts";
import { total } from "./sums.ts";

export type PlanLimitKey = Pick<Row<"planLimits">, "api" | "plan" | "kind" | "name">;

export async function deletePlanEdit(
  { db, tables: { planLimits: t } }: Queries,
  { api, plan, kind, name }: PlanLimitKey,
) {
  await db.delete(t).where(and(eq(t.api, api), eq(t.plan, plan), eq(t.kind, kind), eq(t.name, name)));
}

export async function insertPlanEdit({ db, tables: { planLimits } }: Queries, edit: Row<"planLimits">) {
  await db.insert(planLimits).values(edit);
}

export interface DemandQuery {
  api: string;
  plan: string;
  pool: string;
  since: number;
  /** Calls are summed over spans of this length, and what a span has above `allowance` is excess. */
  spanMs: number;
  allowance: number;
  perApiKey: boolean;
}

/** What each of a plan's customers asked of a pool, what its window refused, and what lay above an allowance. */
export function poolDemand({ db, tables: { usage, customers } }: Queries, args: DemandQuery) {
  const { api, plan, pool, since, spanMs, allowance, perApiKey } = args;
  const onPlan = db
    .select({ id: customers.id })
    .from(customers)
    .where(and(eq(customers.api, api), eq(customers.plan, plan)));
  const spans = db
    .select({
      customerId: usage.customerId,
      calls: total(sql`${usage.admitted} + ${usage.windowRefusals}`).as("calls"),
      refusals: total(usage.windowRefusals).as("refusals"),
    })
    .from(usage)
    .where(and(sql`${usage.customerId} in ${onPlan}`, gte(usage.minute, since), eq(usage.pool, pool)))
    // SQLite would bind the length as a fraction, and the division must be whole.
    .groupBy(usage.customerId, sql`${usage.minute} / cast(${spanMs} as bigint)`, ...(perApiKey ? [usage.apiKeyId] : []))
    .as("spans");
  return db
    .select({
      id: customers.id,
      name: customers.name,
      overrides: customers.overrides,
      calls: total(spans.calls),
      refused: total(spans.refusals),
      excess: total(sql`case when ${spans.calls} > ${allowance} then ${spans.calls} - ${allowance} else 0 end`),
    })
    .from(spans)
    .innerJoin(customers, eq(customers.id, spans.customerId))
    .groupBy(customers.id);
}
