import { Hono } from "hono";
import { Problem } from "../base/contracts/problem.ts";
import type { Incoming } from "../base/http/message.ts";
import { OPS_PATH } from "../base/http/paths.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { assertRole, identify } from "./auth/actor.ts";
import { assertOwnOrigin } from "./auth/cookie.ts";
import type { OpsContext } from "./call.ts";
import { health } from "./health.ts";
import { type CallsEnv, mountCalls, route, runCall } from "./serve.ts";
import { OPS_CALLS } from "./table.ts";

/** Everything under /api/ops. */
export function createOpsApp(runtime: Runtime, openApi: OpsContext["openApi"]): Hono<CallsEnv> {
  const app = new Hono<CallsEnv>({ strict: false });
  app.get(
    `${OPS_PATH}/health`,
    route(runtime, () => health(runtime)),
  );
  mountCalls(app, { runtime, path: `${OPS_PATH}/v1`, calls: OPS_CALLS }, async (call, exchange) => {
    const added = { actor: await identify(runtime, exchange.incoming), openApi };
    if (call.role !== "anyone") assertRole(added.actor, call.role);
    // Another site must not sign a visitor in or out either.
    else if (call.method !== "GET") assertOwnOrigin(exchange.incoming, runtime.config);
    return runCall(call, exchange, added);
  });
  app.notFound(route(runtime, ({ incoming }) => Promise.reject(noSuchCall(incoming))));
  return app;
}

const noSuchCall = ({ method }: Incoming) =>
  new Problem("not_found", `The ops API has no ${method} at this path. ${OPS_PATH}/v1/openapi.json lists its calls.`);
