import type { Api } from "../base/config/api.ts";
import { ERROR_CODES, type ErrorCode } from "../base/contracts/errors.ts";
import type { Contract } from "../base/contracts/types.ts";
import type { Decision } from "../base/limits/types.ts";
import { SECOND } from "../base/util/time.ts";
import type { PlanEdit } from "../domain/customers/caller.ts";
import { describeEndpoints } from "./endpoints.ts";
import { describeErrors } from "./errors.ts";
import { meteringTopic } from "./metering.ts";
import { replacementFor } from "./own-errors.ts";
import { publicPlans } from "./public-plans.ts";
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
  const plans = publicPlans(api, edits);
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
      ...(routes.some((route) => route.price || route.meter) ? [chargesTopic(api, plans)] : []),
      ...(routes.some((route) => route.meter) ? [meteringTopic(api)] : []),
      ...(routes.some((route) => route.job) ? [jobsTopic(api)] : []),
      clientTopic(contract, baseUrl, referenceUrl),
    ],
    endpoints: describeEndpoints(api, plans),
    ...describeErrors({
      contract,
      referenceUrl,
      kinds: possibleErrors(api),
      quotas: namesOf(plans, "quotas"),
      forwards: routes.some(({ handler, job }) => !handler && !job),
    }),
  };
}

/** Under some contracts nothing leads to a failed or a held key, and every fault of a handler is sent as one error. */
function possibleErrors({ contract, routes }: Api): ErrorCode[] {
  const { endings } = contract;
  const states = [endings.notSent, endings.uncertain, ...endings.answers.map(({ state }) => state)];
  const impossible: Partial<Record<ErrorCode, boolean>> = {
    concurrent_update: replacementFor(contract, 500, false) !== undefined,
    previous_request_failed: !states.includes("failed"),
    outcome_unknown: !states.includes("held") && !routes.some(({ once }) => once),
  };
  return ERROR_CODES.filter((kind) => !impossible[kind]);
}

const SAMPLE_TIME = Date.UTC(2027, 0, 1);

function sampleLimitHeaders(
  contract: Contract,
  plans: Plans,
  refusedBy: Decision["refusedBy"],
): Record<string, string> {
  const pools = plans.flatMap(([, plan]) => Object.entries(plan.pools));
  const oneOfEachKind = [pools.find(([, { counts }]) => counts), pools.find(([, { counts }]) => !counts)];
  const headers: Record<string, string> = {};
  for (const [pool, { limit, burst, windowMs, counts }] of oneOfEachKind.filter((found) => found !== undefined)) {
    const { window } = contract.limits;
    const rule = { customerId: "", apiKeyId: null, pool, limit, burst: burst ?? 1, windowMs, window, counts };
    const times = { at: SAMPLE_TIME, resetAt: SAMPLE_TIME + windowMs, retryAt: SAMPLE_TIME + SECOND };
    Object.assign(headers, contract.limitHeaders({ rule, used: 1, refusedBy, ...times }));
  }
  return headers;
}
