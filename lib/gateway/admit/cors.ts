import { LRUCache } from "lru-cache";
import { type Answer, type HeaderMap, header } from "../../base/http/message.ts";
import { HOUR } from "../../base/util/time.ts";
import type { Call } from "../call.ts";

export const isPreflight = ({ incoming: { method, headers } }: Call) =>
  method === "OPTIONS" && headers.origin !== undefined && headers["access-control-request-method"] !== undefined;

export function allowedOrigin({ api: { cors }, incoming }: Call): string | undefined {
  const origin = header(incoming.headers, "origin");
  if (cors?.includes("*")) return "*";
  return origin !== undefined && cors?.includes(origin) ? origin : undefined;
}

/** Lets a page of an allowed origin read the answer and all of its headers, an error's too. */
export function addCorsHeaders(call: Call, headers: HeaderMap): void {
  const origin = allowedOrigin(call);
  if (origin) letRead(headers, origin, origin !== "*");
  if (origin !== "*") varyByOrigin(headers);
}

/** By API and origin: the pages that a backend has lately let call it with the browser's own credentials. */
const trusted = new LRUCache<string, true>({ max: 10_000, ttl: 2 * HOUR });

/**
 * Where CORS is the backend's, it has no say in the answers that we make, and a page could not read them. Any page may,
 * if it sent the credential itself. If the browser may have added it, only a page that the backend trusts so.
 */
export function addCorsBesideBackend(call: Call, { headers, error }: Answer): void {
  const { api, incoming, route } = call;
  const origin = header(incoming.headers, "origin") ?? "";
  const page = `${api.name} ${origin}`;
  const allowed = headers["access-control-allow-origin"];
  if (allowed !== undefined) {
    if (allowed === origin && headers["access-control-allow-credentials"] === "true") trusted.set(page, true);
    return;
  }
  if (isPreflight(call) || !(error || route?.job || route?.builtin)) return;
  letRead(headers, origin, trusted.has(page) || (!api.identify && !incoming.headers.cookie));
  varyByOrigin(headers);
}

function letRead(headers: HeaderMap, origin: string, withCredentials: boolean): void {
  headers["access-control-expose-headers"] = Object.keys(headers).join(", ");
  headers["access-control-allow-origin"] = origin;
  if (withCredentials) headers["access-control-allow-credentials"] = "true";
}

function varyByOrigin(headers: HeaderMap): void {
  const vary = header(headers, "vary");
  if (vary !== "*") headers.vary = vary ? `${vary}, Origin` : "Origin";
}
