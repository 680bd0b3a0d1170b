import type { Plan } from "../../base/config/api.ts";
import { SECOND } from "../../base/util/time.ts";
import { mapValues, type PlanEdit, planInForce } from "./caller.ts";
import type { ApiPlans } from "./document.ts";

/** Stands for a limit's value, so that an edit can say which value it means to replace. */
const versionOf = ({ limit, burst = null }: { limit: number; burst?: number | null }) =>
  burst === null ? `${limit}` : `${limit}-${burst}`;

/** A plan of the config, with the limits in force beside the config's own. */
export function planDocument(api: ApiPlans, name: string, config: Plan, edits: PlanEdit[]) {
  const { billing, grant, pools, quotas } = planInForce(api, name, edits) ?? config;
  const isEdited = (kind: PlanEdit["kind"], limit: string) =>
    edits.some((edit) => edit.api === api.name && edit.plan === name && edit.kind === kind && edit.name === limit);
  return {
    api: api.name,
    name,
    billing,
    grant,
    allowance: config.allowance ?? 0,
    spend_limit: config.spendLimit ?? null,
    low_balance: config.lowBalance ?? null,
    concurrency: config.concurrency ?? null,
    pools: mapValues(config.pools, (own, pool) => {
      const { limit, burst } = pools[pool] ?? own;
      return {
        limit,
        burst,
        window_seconds: own.windowMs / SECOND,
        counts: own.counts,
        config: { limit: own.limit, burst: own.burst },
        edited: isEdited("pool", pool),
        version: versionOf({ limit, burst }),
      };
    }),
    quotas: mapValues(config.quotas, (own, quota) => {
      const { limit } = quotas[quota] ?? own;
      return {
        limit,
        per: own.monthly ? ("month" as const) : null,
        counts: own.counts,
        config: { limit: own.limit },
        edited: isEdited("quota", quota),
        version: versionOf({ limit }),
      };
    }),
  };
}
