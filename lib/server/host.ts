import { isDeepStrictEqual } from "node:util";
import { type Api, apiSchema } from "../base/config/api.ts";
import type { Config } from "../base/config/resolve.ts";
import { builtinRoutes } from "../gateway/builtins/index.ts";
import { historyRoutes } from "../portal/builtins.ts";
import { createIdentify, credentialHeadersOf } from "../runtime/identity.ts";
import { Router } from "../runtime/router/router.ts";
import type { HostedApi, HostedConfig, NodeParts } from "../runtime/runtime.ts";
import { Upstream } from "../runtime/upstream/upstream.ts";

/** Makes a checked config ready to serve. A backend that is the same as in the config `before` keeps its sockets. */
export const hostConfig = (node: NodeParts, config: Config, before?: HostedConfig): HostedConfig => ({
  ...config,
  apis: config.apis.map((api) => host(node, config, api, before)),
  nowhere: nowhere(config),
  loadedAt: node.clock.now(),
  longestWorkMs: Math.max(longestWorkMs(config), before?.longestWorkMs ?? 0),
});

function host(node: NodeParts, config: Config, api: Api, before?: HostedConfig): HostedApi {
  const earlier = before?.apis.find(({ name }) => name === api.name);
  const same = isDeepStrictEqual(earlier?.upstream, api.upstream) ? earlier?.backend : undefined;
  const routes = [...api.routes, ...builtinRoutes(node, config, api, historyRoutes(node, config, api))];
  const credentialHeaders = credentialHeadersOf(api);
  return {
    ...api,
    routes,
    mounted: true,
    router: new Router(routes),
    backend: api.upstream ? (same ?? new Upstream(api.upstream, earlier?.backend)) : null,
    identify: createIdentify(api),
    credentialHeaders,
    varies: credentialHeaders?.join(", ") ?? null,
  };
}

function nowhere({ apis }: Config): HostedApi {
  // Its errors link to the first API's reference page.
  const api = apiSchema.parse({ name: apis[0]?.name, mount: "/", routes: {} });
  const unserved = { backend: null, identify: null, credentialHeaders: null, varies: null };
  return { ...api, ...unserved, mounted: false, router: new Router([]) };
}

/** A keyed call gets its timeout twice. */
const longestWorkMs = ({ apis }: Config) =>
  Math.max(0, ...apis.flatMap(({ routes }) => routes.map(({ job, timeoutMs }) => job?.timeoutMs ?? 2 * timeoutMs)));
