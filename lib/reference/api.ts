import type { Api } from "../base/config/api.ts";
import { ERROR_CODES } from "../base/contracts/errors.ts";
import type { Contract } from "../base/contracts/types.ts";
import type { Decision } from "../base/limits/types.ts";
import { SECOND } from "../base/util/time.ts";
import { type PlanEdit, planInForce } from "../domain/customers/caller.ts";
import { describeEndpoints } from "./endpoints.ts";
import { describeErrors } from "./errors.ts";
import { retriesTopic } from "./retries.ts";
import {
  authenticationTopic,
  chargesTopic,
  clientTopic,
  jobsTopic,
  limitsTopic,
  namesOf,
  type Plans,
} from "./topics.ts";
import type { Reference } from "./types.ts";

/** One of the config's APIs, with the limits that are in force. Its routes should include its builtins. */
export function describeApi(api: Api, origin: string, edits: PlanEdit[]): Reference {
  const { name, contract, routes } = api;
  const plans: Plans = Object.entries(api.plans).map(([plan, given]) => [plan, planInForce(api, plan, edits) ?? given]);
  const baseUrl = origin + api.mount;
  const referenceUrl = `${origin}/reference/${name}`;
  return {
    name,
    title: `${name} API`,
    summary: "How to call this API, how to retry without paying twice, and what each error means.",
    baseUrl,
    contract,
    limitHeaders: sampleLimitHeaders(contract, plans, "burst"),
    topics: [
      authenticationTopic(api),
      retriesTopic(api),
      limitsTopic(api, plans, sampleLimitHeaders(contract, plans, null)),
      ...(routes.some((route) => route.price) ? [chargesTopic(api, plans)] : []),
      ...(routes.some((route) => route.job) ? [jobsTopic(api)] : []),
      clientTopic(contract, baseUrl),
    ],
    endpoints: describeEndpoints(api, plans),
    ...describeErrors({ contract, referenceUrl, kinds: ERROR_CODES, quotas: namesOf(plans, "quotas") }),
  };
}

const SAMPLE_TIME = Date.UTC(2027, 0, 1);

function sampleLimitHeaders(
  contract: Contract,
  plans: Plans,
  refusedBy: Decision["refusedBy"],
): Record<string, string> {
  const [first] = plans.flatMap(([, plan]) => Object.entries(plan.pools));
  if (!first) return {};
  const [pool, { limit, burst, windowMs }] = first;
  const { window } = contract.limits;
  const rule = { customerId: "", apiKeyId: null, pool, limit, burst: burst ?? 1, windowMs, window };
  const times = { at: SAMPLE_TIME, resetAt: SAMPLE_TIME + windowMs, retryAt: SAMPLE_TIME + SECOND };
  return contract.limitHeaders({ rule, used: 1, refusedBy, ...times });
}
