import type { Context, Hono } from "hono";
import { renderProblem } from "../base/contracts/render.ts";
import { standard } from "../base/contracts/standard.ts";
import { fromFetch, toResponse } from "../base/http/fetch.ts";
import { clientAddress, requestOrigin } from "../base/http/peer.ts";
import { newId } from "../base/util/ids.ts";
import type { ChangeActor } from "../domain/operators/changes/change.ts";
import { toProblem } from "../gateway/problems.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { createWriter } from "./commit.ts";
import { csvResponse } from "./csv.ts";
import type { BaseContext, DeclaredCall } from "./declare.ts";
import { readInput } from "./input.ts";
import { readOpsKey } from "./key.ts";

/** What the listener knows of the socket. Through a plain `fetch` handler there is none. */
export type CallsEnv = { Bindings: { address?: string | null } | undefined };

/** A request, before its caller and its input are known. */
export type Exchange = Pick<BaseContext, "runtime" | "incoming" | "requestId" | "headers"> & {
  params: Record<string, string>;
};

/** No other page may embed an answer or guess its type, and no cache may keep one. */
const HEADERS = {
  "cache-control": "no-store",
  "x-content-type-options": "nosniff",
  "cross-origin-resource-policy": "same-origin",
};

/** A Hono handler that gives its answer a request ID, and answers whatever `respond` throws as a problem. */
export const route =
  (runtime: Runtime, respond: (exchange: Exchange) => Promise<Response>) => async (c: Context<CallsEnv>) => {
    const incoming = { ...fromFetch(c.req.raw), address: c.env?.address ?? null };
    const requestId = newId("req", runtime.clock.now());
    const headers = new Headers({ ...HEADERS, "x-request-id": requestId });
    const exchange = { runtime, incoming, params: c.req.param(), requestId, headers };
    const response = await respond(exchange).catch((error) => errorResponse(exchange, error));
    for (const [name, value] of headers) response.headers.append(name, value);
    return response;
  };

/** Routes a table of calls under a path. `serve` decides who may make a call, and then uses `runCall`. */
export function mountCalls<Call extends DeclaredCall>(
  app: Hono<CallsEnv>,
  { runtime, path, calls }: { runtime: Runtime; path: string; calls: Call[] },
  serve: (call: Call, exchange: Exchange) => Promise<Response>,
): void {
  // Hono tries routes in order, and a fixed path must win over a parameter.
  for (const call of calls.toSorted((a, b) => a.path.split(":").length - b.path.split(":").length)) {
    app.on(
      call.method,
      path + call.path,
      route(runtime, (exchange) => serve(call, exchange)),
    );
  }
}

/** Runs a call that its caller may make. `added` is what the audience adds to the handler's context. */
export async function runCall(
  call: DeclaredCall,
  exchange: Exchange,
  added: { actor: ChangeActor | null },
): Promise<Response> {
  const { runtime, incoming, params, requestId, headers } = exchange;
  const { actor } = added;
  const { given, input, format } = await readInput(call, incoming, params);
  const key = actor && call.role !== "anyone" ? await readOpsKey(incoming, actor, given) : null;

  const request = { id: requestId, address: clientAddress(incoming, runtime.config), key, headers };
  const writer = createWriter(runtime, { actor, action: call.action, request });
  const context = { ...exchange, ...writer, ...added, name: call.name, input, now: runtime.clock.now() };
  if (call.csv && format === "csv") return csvResponse(call, call.csv, context);

  const output = await call.handler(context);
  const init = { status: call.status, headers: { "content-type": call.contentType ?? "application/json" } };
  return new Response(call.contentType ? String(output) : JSON.stringify(output), init);
}

function errorResponse({ runtime, incoming, requestId }: Exchange, error: unknown): Response {
  const problem = toProblem(runtime, error, { request_id: requestId });
  const { config } = runtime;
  const referenceUrl = config.reference ? `${requestOrigin(incoming, config)}/reference/ops` : null;
  return toResponse(renderProblem(standard, problem, { requestId, referenceUrl }), incoming.method);
}
