import type { Api } from "../../base/config/api.ts";
import type { Config } from "../../base/config/resolve.ts";
import { type Route, resolveRoute } from "../../base/config/route.ts";
import type { NodeParts } from "../../runtime/runtime.ts";
import { accountRoutes } from "./account.ts";
import { jobRoutes } from "./jobs.ts";
import { webhookRoutes } from "./webhooks.ts";

/** Builtins are ordinary handler routes, so they are authenticated, limited, keyed and logged like any other. */
export function builtinRoutes(node: NodeParts, config: Config, api: Api): Route[] {
  const { jobs, account, webhooks } = api.builtins;
  const routes = {
    ...(jobs !== false && jobRoutes(node, jobs)),
    ...(typeof account === "string" && accountRoutes(node, api, account)),
    ...(typeof webhooks === "string" && webhookRoutes(node, config, webhooks)),
  };
  return Object.entries(routes).map(([name, options]) => resolveRoute(name, options, api));
}
