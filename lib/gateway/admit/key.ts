import { isUtf8 } from "node:buffer";
import type { Route } from "../../base/config/route.ts";
import { Problem } from "../../base/contracts/problem.ts";
import type { Contract } from "../../base/contracts/types.ts";
import { header, type Incoming, isSafeMethod } from "../../base/http/message.ts";
import { sha256 } from "../../base/util/hash.ts";
import type { Caller } from "../../domain/customers/caller.ts";
import { isWildcard } from "../../runtime/router/router.ts";
import type { ApiRequest, Call } from "../call.ts";

/** Whether calls with this method take an idempotency key. Where they don't, the header is ignored. */
export function keyPolicy({ key }: Contract, route: Route, method: string): "required" | "optional" | "none" {
  if (route.public) return "none";
  if (route.key) return route.key;
  const applies = key.methods === "unsafe" ? !isSafeMethod(method) : key.methods.includes(method);
  return applies ? (key.required ? "required" : "optional") : "none";
}

export function readKey({ api: { contract }, incoming }: Call, route: Route): string | null {
  const policy = keyPolicy(contract, route, incoming.method);
  const key = policy === "none" ? null : keyIn(contract, incoming);
  if (key === null && policy === "required") throw new Problem("idempotency_key_required");
  return key;
}

/** The one key in all of the contract's headers, and in all of their lines. */
export function keyIn(contract: Contract, incoming: Incoming): string | null {
  let key: string | null = null;
  for (const name of contract.key.headers) {
    const sent = header(incoming.headers, name);
    if (sent === undefined) continue;
    for (const line of sent.includes(",") ? (incoming.headerLines?.(name) ?? [sent]).map(withoutRepeats) : [sent]) {
      const other = parseKey(contract, line);
      if (key !== null && other !== key) throw invalid("was sent more than once, with different values. Send it once");
      key = other;
    }
  }
  return key;
}

/** A proxy may have joined repeated lines with commas. A key may also hold commas of its own. */
const withoutRepeats = (line: string) => {
  const [first = "", ...others] = line.split(",").map((part) => part.trim());
  return first !== "" && others.length > 0 && others.every((other) => other === first) ? first : line;
};

/** For a write without a key: how often its SDK has retried it. Null if it does not say. */
export function retryCount({ api, incoming }: ApiRequest): number | null {
  const { retryHeader } = api.contract.key;
  const sent = retryHeader === null ? undefined : header(incoming.headers, retryHeader);
  if (sent === undefined || isSafeMethod(incoming.method)) return null;
  return Number(/^\d{1,6}/.exec(sent)?.[0] ?? 0);
}

/** Whether a request may be compared with another, by a key or as a retry without one. */
export const mayBeRetried = (request: ApiRequest) =>
  request.api.contract.key.headers.some((name) => name in request.incoming.headers) || retryCount(request) !== null;

function parseKey(contract: Contract, sent: string): string {
  const { quoted, padded, maxLength, unit } = contract.key;
  const inner = quoted && sent[0] === '"' ? /^"((?:[^"\\]|\\["\\])*)"$/.exec(sent)?.[1] : undefined;
  const latin1 = inner?.replace(/\\(.)/g, "$1") ?? sent;
  const key = decode(latin1);
  const length = unit === "bytes" || key === latin1 ? latin1.length : [...key].length;
  if (length === 0) throw invalid("is empty. Send a key such as a UUID, or leave the header out");
  if (length > maxLength) throw invalid(`is ${length} ${unit} long, and the limit is ${maxLength}`);
  if (!padded && key !== key.trim()) throw invalid("starts or ends with white space");
  return key;
}

const invalid = (fault: string) => new Problem("idempotency_key_invalid", `The Idempotency-Key ${fault}.`);

/** Header bytes arrive as Latin-1. Clients send other text as UTF-8, except those that really do send Latin-1. */
function decode(latin1: string): string {
  if (!/[\x80-\xff]/.test(latin1)) return latin1;
  const bytes = Buffer.from(latin1, "latin1");
  return isUtf8(bytes) ? bytes.toString() : latin1;
}

/**
 * A key cannot hold a line break, so the first line always ends in the caller's own customer ID, and no choice of key
 * reaches into another scope.
 */
export function scopeHash(call: Call, route: Route, { customerId, user }: Caller, key: string): string {
  const endpoint = call.api.contract.key.scope === "endpoint" ? `\nroute ${endpointOf(call, route)}` : "";
  return sha256(`${key}:${customerId}${endpoint}${user === null ? "" : `\nuser ${user}`}`);
}

/** The route's parameter names are left out, so that renaming one does not let everything run again. */
export function onceHash(call: Call, route: Route, { customerId }: Caller, value: string): string {
  return sha256(JSON.stringify([customerId, endpointOf(call, route).replace(/\/:\w+/g, "/:"), value]));
}

const endpointOf = ({ incoming, path }: Call, route: Route) =>
  isWildcard(route) ? `${incoming.method} ${path}` : route.name;
