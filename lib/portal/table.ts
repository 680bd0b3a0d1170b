import type { Api } from "../base/config/api.ts";
import type { TypesOf } from "../ops/declare.ts";
import type { PortalCall } from "./call.ts";
import { accountCalls } from "./calls/account.ts";
import { apiKeyCalls } from "./calls/api-keys.ts";
import { billingCalls } from "./calls/billing.ts";
import { jobCalls } from "./calls/jobs.ts";
import { requestCalls } from "./calls/requests.ts";
import { sessionCalls } from "./calls/session.ts";
import { deliveryCalls } from "./calls/webhook-deliveries.ts";
import { webhookCalls } from "./calls/webhooks.ts";
import { featuresOf } from "./features.ts";

const EVERYWHERE = [...sessionCalls, ...accountCalls, ...requestCalls, ...billingCalls];
const BY_FEATURE = { api_keys: apiKeyCalls, jobs: jobCalls, webhooks: [...webhookCalls, ...deliveryCalls] };

/** Every call under /portal/<api>/api. `call.ts` says how to add one. */
export const PORTAL_CALLS = [...EVERYWHERE, ...Object.values(BY_FEATURE).flat()];

export type PortalCalls = TypesOf<(typeof PORTAL_CALLS)[number]>;

/** Those that this API's portal has. */
export function callsOf(api: Api): PortalCall[] {
  const has: Record<string, boolean> = featuresOf(api);
  return [
    ...EVERYWHERE,
    ...Object.entries(BY_FEATURE).flatMap(([feature, calls]): PortalCall[] => (has[feature] ? calls : [])),
  ];
}
