import type { Terms } from "../../../db/tables/customers.ts";
import type { Customer, Row } from "../../../db/tables/index.ts";
import type { Api, Plan } from "../../base/config/api.ts";
import type { Rule } from "../../base/limits/types.ts";
import { termsOf } from "../billing/terms.ts";
import type { ApiKey } from "./api-keys.ts";

export type PlanEdit = Row<"planLimits">;

/** A known caller, with all that the pipeline needs to know of it worked out once. */
export interface Caller {
  customerId: string;
  externalId: string | null;
  apiKeyId: string | null;
  /** Null for a caller who came in some other way. */
  apiKey: Pick<ApiKey, "scopes" | "expiresAt" | "revokedAt" | "rolledFrom"> | null;
  user: string | null;
  disabled: boolean;
  plan: string;
  terms: Terms;
  pools: Map<string, Rule>;
  /** Those of `pools` that count metered quantities. */
  countingPools: Rule[];
  concurrency: number | undefined;
  quotas: Map<string, Plan["quotas"][string]>;
}

/** How a caller came in. */
export type Via = Pick<Caller, "apiKeyId" | "user"> & Partial<Pick<Caller, "apiKey">>;

export const mapValues = <From, To>(record: Record<string, From>, change: (value: From, name: string) => To) =>
  Object.fromEntries(Object.entries(record).map(([name, value]) => [name, change(value, name)]));

/**
 * The limits in force: the config's, under operators' edits to the plan, under a customer's own overrides. Undefined
 * if the API has no such plan.
 */
export function planInForce(
  api: Pick<Api, "name" | "plans">,
  name: string,
  edits: PlanEdit[],
  own?: Customer["overrides"],
): Plan | undefined {
  const plan = Object.hasOwn(api.plans, name) ? api.plans[name] : undefined;
  if (!plan) return undefined;
  const editOf = (kind: PlanEdit["kind"], limit: string) =>
    edits.find((edit) => edit.api === api.name && edit.plan === name && edit.kind === kind && edit.name === limit);
  return {
    ...plan,
    pools: mapValues(plan.pools, (pool, poolName) => {
      const { limit, burst } = editOf("pool", poolName) ?? pool;
      return { ...pool, limit, burst, ...own?.pools[poolName], ...(pool.counts && { burst: null }) };
    }),
    quotas: mapValues(plan.quotas, (quota, quotaName) => ({
      ...quota,
      limit: (own?.quotas[quotaName] ?? editOf("quota", quotaName) ?? quota).limit,
    })),
  };
}

export function toCaller(api: Api, customer: Customer, plan: Plan, via: Via): Caller {
  const { window, per } = api.contract.limits;
  const subject = { customerId: customer.id, apiKeyId: per === "apiKey" ? via.apiKeyId : null };
  const rules = Object.entries(plan.pools).map(([pool, limits]): Rule => ({ pool, window, ...subject, ...limits }));
  return {
    customerId: customer.id,
    externalId: customer.externalId,
    apiKeyId: via.apiKeyId,
    apiKey: via.apiKey ?? null,
    user: via.user,
    disabled: customer.disabled,
    plan: customer.plan,
    terms: termsOf(api, customer.plan, plan),
    pools: new Map(rules.map((rule) => [rule.pool, rule])),
    countingPools: rules.filter(({ counts }) => counts),
    concurrency: plan.concurrency,
    quotas: new Map(Object.entries(plan.quotas)),
  };
}
