import type { Api } from "../base/config/api.ts";

/** The parts of the portal that not every API has. */
export function featuresOf({ authenticate, routes, builtins, plans }: Api) {
  const jobs = routes.some(({ job }) => job);
  const warns = Object.values(plans).some(({ lowBalance, spendLimit }) => (lowBalance ?? spendLimit ?? null) !== null);
  return { api_keys: authenticate === undefined, jobs, webhooks: jobs || warns || Boolean(builtins.webhooks) };
}
