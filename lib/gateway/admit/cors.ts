import { type HeaderMap, header } from "../../base/http/message.ts";
import type { Call } from "../call.ts";

export function allowedOrigin({ api: { cors }, incoming }: Call): string | undefined {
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
