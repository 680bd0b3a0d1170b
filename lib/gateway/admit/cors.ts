import { type Answer, type HeaderMap, header } from "../../base/http/message.ts";
import { EMPTY } from "../../base/util/bytes.ts";
import { Attempt } from "../../runtime/attempt.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import type { Call } from "../call.ts";
import { execute } from "../run/execute.ts";
import { Work } from "../work.ts";
import { spotApiKey } from "./authenticate.ts";
import { validateInput } from "./input.ts";

export const isPreflight = ({ incoming: { method, headers } }: Call) =>
  method === "OPTIONS" && headers.origin !== undefined && headers["access-control-request-method"] !== undefined;

/** A preflight carries no credential, and is free. With no `cors` of its own, an API leaves the choice to its upstream. */
export async function preflight(runtime: Runtime, call: Call): Promise<Answer> {
  const { api, incoming } = call;
  const method = header(incoming.headers, "access-control-request-method") ?? "";
  if (api.cors) {
    const headers = {
      "access-control-allow-methods": method,
      "access-control-allow-headers": header(incoming.headers, "access-control-request-headers") ?? "",
      "access-control-max-age": "7200",
    };
    return { status: 204, headers: allowedOrigin(call) ? headers : {}, body: EMPTY };
  }

  const asked = api.router.find(method, call.path)?.route;
  if (!asked || !api.backend) return { status: 204, headers: {}, body: EMPTY };
  const { name, path, timeoutMs } = asked;
  const route = { name, method: "OPTIONS", path, timeoutMs, maxBodyBytes: 0, readsBody: false, public: true };
  await spotApiKey(runtime, call);
  runtime.load.assign(call.ticket, "");
  const input = await validateInput(call, route, Buffer.alloc(0));
  const { status, headers, body, error } = await execute(new Work(runtime, call, route, input, new Attempt(call.id)));
  if (error) return { status, headers, body, error };

  // Anyone can send a preflight, so nothing else of the upstream's answer may come back.
  if (!(body instanceof Uint8Array)) body.destroy();
  const cors = Object.entries(headers).filter(([name]) => name.startsWith("access-control-") || name === "vary");
  return { status, headers: Object.fromEntries(cors), body: EMPTY };
}

function allowedOrigin({ api: { cors }, incoming }: Call): string | undefined {
  const origin = header(incoming.headers, "origin");
  if (cors?.includes("*")) return "*";
  return origin !== undefined && cors?.includes(origin) ? origin : undefined;
}

/** Lets a page of an allowed origin read the answer and all of its headers, an error's too. */
export function addCorsHeaders(call: Call, headers: HeaderMap): void {
  const origin = allowedOrigin(call);
  const vary = header(headers, "vary");
  if (origin) {
    headers["access-control-expose-headers"] = Object.keys(headers).join(", ");
    headers["access-control-allow-origin"] = origin;
    if (origin !== "*") headers["access-control-allow-credentials"] = "true";
  }
  if (origin !== "*") headers.vary = vary ? `${vary}, Origin` : "Origin";
}
