import type { Api } from "../../base/config/api.ts";
import type { Config } from "../../base/config/resolve.ts";
import { type Route, type RouteOptions, resolveRoute } from "../../base/config/route.ts";
import { mapValues } from "../../domain/customers/caller.ts";
import type { NodeParts } from "../../runtime/runtime.ts";
import { accountRoutes } from "./account.ts";
import { jobRoutes } from "./jobs.ts";
import { webhookRoutes } from "./webhooks.ts";

const inScope = (scope: string, routes: Record<string, RouteOptions>) =>
  mapValues(routes, (route) => ({ ...route, scope }));

/**
 * Builtins are ordinary handler routes, so they are authenticated, limited, keyed and logged like any other.
 * `others` are those that a later layer makes.
 */
export function builtinRoutes(
  node: NodeParts,
  config: Config,
  api: Api,
  others: Record<string, RouteOptions>,
): Route[] {
  const { jobs, account, webhooks } = api.builtins;
  const routes = {
    ...(jobs !== false && jobRoutes(node, jobs)),
    ...(typeof account === "string" && inScope("account", accountRoutes(node, api, account))),
    ...(typeof webhooks === "string" && inScope("webhooks", webhookRoutes(node, config, webhooks))),
    ...others,
  };
  return Object.entries(routes).map(([name, options]) => ({ ...resolveRoute(name, options, api), builtin: true }));
}
