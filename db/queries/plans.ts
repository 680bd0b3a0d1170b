import { and, eq } from "drizzle-orm";
import type { Queries } from "../session.ts";
import type { Row } from "../tables/index.ts";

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
