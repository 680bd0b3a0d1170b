import { type Api, apiSchema } from "../base/config/api.ts";
import type { Config } from "../base/config/resolve.ts";
import { builtinRoutes } from "../gateway/builtins/index.ts";
import { historyRoutes } from "../portal/builtins.ts";
import { createIdentify, credentialHeadersOf } from "../runtime/identity.ts";
import { Router } from "../runtime/router/router.ts";
import type { HostedApi, HostedConfig, NodeParts } from "../runtime/runtime.ts";
import { Upstream } from "../runtime/upstream/upstream.ts";

/** Makes a checked config ready to serve. */
export const hostConfig = (node: NodeParts, config: Config): HostedConfig => ({
  ...config,
  apis: config.apis.map((api) => host(node, config, api)),
  nowhere: nowhere(config),
});

function host(node: NodeParts, config: Config, api: Api): HostedApi {
  const routes = [...api.routes, ...builtinRoutes(node, config, api, historyRoutes(node, config, api))];
  return {
    ...api,
    routes,
    mounted: true,
    router: new Router(routes),
    backend: api.upstream ? new Upstream(api.upstream) : null,
    identify: createIdentify(api),
    credentialHeaders: credentialHeadersOf(api),
  };
}

function nowhere({ apis }: Config): HostedApi {
  // Its errors link to the first API's reference page.
  const api = apiSchema.parse({ name: apis[0]?.name, mount: "/", routes: {} });
  return { ...api, mounted: false, router: new Router([]), backend: null, identify: null, credentialHeaders: null };
}
