import { type Context, Hono } from "hono";
import { Problem } from "../base/contracts/problem.ts";
import { renderProblem } from "../base/contracts/render.ts";
import { standard } from "../base/contracts/standard.ts";
import { fromFetch, toResponse } from "../base/http/fetch.ts";
import type { Incoming } from "../base/http/message.ts";
import { OPS_PATH } from "../base/http/paths.ts";
import { clientAddress, requestOrigin } from "../base/http/peer.ts";
import { newId } from "../base/util/ids.ts";
import { toProblem } from "../gateway/problems.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { assertRole, identify } from "./auth/actor.ts";
import { assertOwnOrigin } from "./auth/cookie.ts";
import type { AnyContext, OpsCall } from "./call.ts";
import { createWriter } from "./commit.ts";
import { csvResponse } from "./csv.ts";
import { health } from "./health.ts";
import { readInput } from "./input.ts";
import { readOpsKey } from "./key.ts";
import { OPS_CALLS } from "./table.ts";

/** What the listener knows of the socket. Through a plain `fetch` handler there is none. */
export type OpsEnv = { Bindings: { address?: string | null } | undefined };

type Exchange = Pick<AnyContext, "runtime" | "openApi" | "incoming" | "params" | "requestId" | "headers">;

/** No other page may embed an answer or guess its type, and no cache may keep one. */
const HEADERS = {
  "cache-control": "no-store",
  "x-content-type-options": "nosniff",
  "cross-origin-resource-policy": "same-origin",
};

/** Everything under /api/ops. */
export function createOpsApp(runtime: Runtime, openApi: Exchange["openApi"]): Hono<OpsEnv> {
  const route = (respond: (exchange: Exchange) => Promise<Response>) => async (c: Context<OpsEnv>) => {
    const incoming = { ...fromFetch(c.req.raw), address: c.env?.address ?? null };
    const requestId = newId("req", runtime.clock.now());
    const headers = new Headers({ ...HEADERS, "x-request-id": requestId });
    const exchange = { runtime, openApi, incoming, params: c.req.param(), requestId, headers };
    const response = await respond(exchange).catch((error) => errorResponse(exchange, error));
    for (const [name, value] of headers) response.headers.append(name, value);
    return response;
  };

  const app = new Hono<OpsEnv>({ strict: false });
  app.get(
    `${OPS_PATH}/health`,
    route(() => health(runtime)),
  );
  // Hono tries routes in order, and a fixed path must win over a parameter.
  for (const call of OPS_CALLS.toSorted((a, b) => a.path.split(":").length - b.path.split(":").length)) {
    app.on(
      call.method,
      `${OPS_PATH}/v1${call.path}`,
      route((exchange) => serve(call, exchange)),
    );
  }
  app.notFound(route(async ({ incoming }) => Promise.reject(noSuchCall(incoming))));
  return app;
}

async function serve(call: OpsCall, exchange: Exchange): Promise<Response> {
  const { runtime, incoming, params, requestId, headers } = exchange;
  const actor = await identify(runtime, incoming);
  if (call.role !== "anyone") assertRole(actor, call.role);
  // Another site must not sign a visitor in or out either.
  else if (call.method !== "GET") assertOwnOrigin(incoming, runtime.config);
  const { given, input, format } = await readInput(call, incoming, params);
  const key = actor && call.role !== "anyone" ? await readOpsKey(incoming, actor, given) : null;

  const request = { id: requestId, address: clientAddress(incoming, runtime.config), key, headers };
  const writer = createWriter(runtime, { actor, action: call.action, request });
  const context = { ...exchange, ...writer, name: call.name, input, actor, now: runtime.clock.now() };
  if (call.csv && format === "csv") return csvResponse(call, call.csv, context);

  const output = await call.handler(context);
  const init = { status: call.status, headers: { "content-type": call.contentType ?? "application/json" } };
  return new Response(call.contentType ? String(output) : JSON.stringify(output), init);
}

const noSuchCall = ({ method }: Incoming) =>
  new Problem("not_found", `The ops API has no ${method} at this path. ${OPS_PATH}/v1/openapi.json lists its calls.`);

function errorResponse({ runtime, incoming, requestId }: Exchange, error: unknown): Response {
  const problem = toProblem(runtime, error, { request_id: requestId });
  const referenceUrl = `${requestOrigin(incoming, runtime.config)}/reference/ops`;
  return toResponse(renderProblem(standard, problem, { requestId, referenceUrl }), incoming.method);
}
