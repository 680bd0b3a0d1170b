import type { Api, Plan } from "../base/config/api.ts";
import { MINUTE } from "../base/util/time.ts";
import { mapValues, type PlanEdit, planInForce } from "../domain/customers/caller.ts";
import type { Plans } from "./topics.ts";

/** Stands for a private plan's figures in the samples of headers. */
const SAMPLE = 100;

/**
 * The plans as the public may see them, the listed ones first. A private plan loses its name and its figures here, so
 * that no page can show them. It keeps its outline, since its customers too must learn which errors they can get.
 */
export function publicPlans(api: Api, edits: PlanEdit[]): Plans {
  const all: Plans = Object.entries(api.plans).map(([name, given]) => [name, planInForce(api, name, edits) ?? given]);
  const listed = all.filter(([, plan]) => plan.listed);

  /** A pool or a quota that only some private plans have may be named after a customer. */
  function wellKnown<Kind extends "pools" | "quotas">(plan: Plan, kind: Kind) {
    const isIn =
      (name: string) =>
      ([, other]: Plans[number]) =>
        Object.hasOwn(other[kind], name);
    const isRoutes = (name: string) =>
      ["standard", "write"].includes(name) || api.routes.some(({ pool }) => pool === name);
    const isKnown = (name: string) => isRoutes(name) || listed.some(isIn(name)) || all.every(isIn(name));
    return Object.fromEntries(Object.entries(plan[kind]).filter(([name]) => isKnown(name))) as Plan[Kind];
  }

  const outline = (plan: Plan): Plan => ({
    listed: false,
    billing: plan.billing,
    grant: 0,
    allowance: 0,
    concurrency: plan.concurrency && SAMPLE,
    pools: mapValues(wellKnown(plan, "pools"), (pool) => ({
      ...pool,
      limit: SAMPLE,
      burst: pool.burst && SAMPLE,
      windowMs: MINUTE,
    })),
    quotas: mapValues(wellKnown(plan, "quotas"), (quota) => ({ ...quota, limit: SAMPLE })),
  });
  return [...listed, ...all.filter(([, plan]) => !plan.listed).map(([, plan]): Plans[number] => ["", outline(plan)])];
}
