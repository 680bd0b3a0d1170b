import { revealed } from "../../base/contracts/credentials.ts";
import { withoutSessionCookie } from "../../base/http/cookies.ts";
import { hopByHop } from "../../base/http/hop-by-hop.ts";
import { type HeaderMap, header } from "../../base/http/message.ts";
import { clientAddress, publicOrigin, requestHost } from "../../base/http/peer.ts";
import { holdsOwnSecret } from "../../base/util/mask.ts";
import type { Attempt } from "../../runtime/attempt.ts";
import type { Upstream } from "../../runtime/upstream/upstream.ts";
import type { ApiRequest } from "../call.ts";

/**
 * What a backend would believe, and so only we may say, and what would take a call to another method or path than the
 * one it paid for. Many backends read `_` in a name as `-`.
 */
const NOT_THE_CALLERS = new RegExp(
  `^(${[
    "oncegate-.*",
    "(x-)?idempotency-key",
    "x-request-id",
    "x-forwarded-.*|forwarded|x-real-ip",
    "x-(http-)?method(-override)?",
    "x-(original|rewrite)-ur[il]",
    "host|content-length|expect",
    // Node lets a name with a space through, which a backend might trim into one of the above.
    ".* .*",
  ]
    .join("|")
    .replaceAll("-", "[-_]")})$`,
);

/** Percent-encodes what a header cannot carry as text. */
const headerSafe = (text: string) => text.replace(/[^ -$&-~]+/g, encodeURIComponent);

export function requestHeaders(request: ApiRequest, attempt: Attempt, upstream: Upstream): HeaderMap {
  const { config, incoming, caller, secret } = request;
  const isHopByHop = hopByHop(incoming.headers);
  const headers: HeaderMap = {};
  for (const name in incoming.headers) {
    const value = incoming.headers[name];
    if (value === undefined || isHopByHop(name) || NOT_THE_CALLERS.test(name)) continue;
    if (request.api.contract.key.headers.includes(name)) continue;
    // Not only the API key that was accepted: the other header may carry a second.
    const credential = (name === "authorization" || name === "x-api-key") && revealed(`${value}`);
    if (credential && ((secret && credential.includes(secret)) || holdsOwnSecret(credential))) continue;
    headers[name] = value;
  }
  if (headers.cookie) {
    const others = withoutSessionCookie(header(headers, "cookie") ?? "");
    if (others) headers.cookie = others;
    else delete headers.cookie;
  }

  const [proto = "", host = ""] = publicOrigin(incoming, config).split("://");
  const address = clientAddress(incoming, config);
  if (upstream.preserveHost) headers.host = requestHost(incoming, config);
  headers["x-request-id"] = request.id;
  headers["x-forwarded-proto"] = proto;
  headers["x-forwarded-host"] = host;
  if (address) headers["x-forwarded-for"] = address;
  if (request.api.mount) headers["x-forwarded-prefix"] = request.api.mount;
  if (caller) {
    headers["oncegate-customer"] = caller.customerId;
    headers["oncegate-plan"] = caller.plan;
    if (caller.externalId !== null) headers["oncegate-external-id"] = headerSafe(caller.externalId);
    if (caller.user !== null) headers["oncegate-user"] = headerSafe(caller.user);
  }
  if (attempt.lease) {
    // The operation's ID rather than the caller's key: a rerun has the same, and two customers never do.
    headers["idempotency-key"] = attempt.operationId;
    headers["accept-encoding"] = "identity";
  }
  return Object.assign(headers, upstream.headers);
}
