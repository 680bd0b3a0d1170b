import { planEdits } from "../../../../db/queries/customers.ts";
import { deletePlanEdit, insertPlanEdit, type PlanLimitKey } from "../../../../db/queries/plans.ts";
import { takeLock } from "../../../../db/queries/settings.ts";
import type { Queries } from "../../../../db/session.ts";
import type { ApiPlans } from "../../customers/document.ts";
import { planDocument } from "../../customers/plan-document.ts";
import { changed, missing, refused } from "./change.ts";

export interface PlanLimitEdit {
  api: ApiPlans;
  key: PlanLimitKey;
  /** Null goes back to the config. A burst that is left out stays as it is. */
  to: { limit: number; burst?: number | null } | null;
  ifVersion?: string;
  now: number;
}

export async function editPlanLimit(q: Queries, { api, key, to, ifVersion, now }: PlanLimitEdit) {
  const { plan, kind, name } = key;
  const target = `${api.name}/${plan}/${kind}s/${name}`;
  const config = api.plans[plan];
  if (!config) return missing("plan", plan);
  async function read(config: ApiPlans["plans"][string]) {
    const document = planDocument(api, plan, config, await planEdits(q));
    const { limit, version } = document[`${kind}s`][name] ?? {};
    return { document, version, value: { limit, ...(kind === "pool" && { burst: document.pools[name]?.burst }) } };
  }

  await takeLock(q, "plans");
  const before = await read(config);
  if (ifVersion !== undefined && ifVersion !== before.version) {
    const { limit, burst } = before.value;
    const value = burst ? `${limit} with a burst of ${burst}` : limit;
    return refused("concurrent_update", `Someone else changed this limit to ${value} meanwhile. Nothing was saved.`);
  }

  await deletePlanEdit(q, key);
  if (to) {
    const { limit, burst = before.value.burst ?? null } = to;
    await insertPlanEdit(q, { ...key, limit, burst, updatedAt: now });
  }
  const after = await read(config);
  const effect = { target, before: before.value, after: after.value, affectsCallers: true as const };
  return changed(after.document, effect);
}
