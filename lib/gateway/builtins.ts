import { accountRoutes } from "../auth/account.ts";
import type { Api } from "../config/api.ts";
import { type Route, resolveRoute } from "../config/route.ts";
import { jobRoutes } from "../jobs/routes.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { webhookRoutes } from "../webhooks/routes.ts";

/** Builtins are ordinary handler routes, so they are authenticated, limited, keyed and logged like any other. */
export function builtinRoutes(runtime: Runtime, api: Api): Route[] {
  const { jobs, account, webhooks } = api.builtins;
  const routes = {
    ...(jobs !== false && jobRoutes(runtime, jobs)),
    ...(typeof account === "string" && accountRoutes(runtime, api, account)),
    ...(typeof webhooks === "string" && webhookRoutes(runtime, webhooks)),
  };
  return Object.entries(routes).map(([name, options]) => resolveRoute(name, options, api));
}
