import { DEFAULT_RETRY } from "./retry.ts";
import type { CallOptions, ClientOptions, Query, RetryOptions } from "./types.ts";

const DEFAULT_TIMEOUT_MS = 70_000;
const READING_METHODS = ["GET", "HEAD", "OPTIONS"];

/** Fixes all that a call sends, so that every attempt is the same request, and a mistake is thrown before the first. */
export async function prepare(client: ClientOptions, verb: string, url: URL, call: CallOptions) {
  const method = verb.toUpperCase();
  const headers = new Headers(client.headers);
  for (const [name, value] of Object.entries(call.headers ?? {})) headers.set(name, value);

  const apiKey = client.apiKey?.trim();
  if (apiKey && client.credential === "x-api-key") headers.set("x-api-key", apiKey);
  else if (apiKey && client.credential === "basic") headers.set("authorization", `Basic ${btoa(`${apiKey}:`)}`);
  else if (apiKey) headers.set("authorization", `${client.credential === "token" ? "Token" : "Bearer"} ${apiKey}`);

  // Every method gets a key, since a route may ask for one on any. Where none applies, it is ignored.
  const idempotencyKey = call.idempotencyKey ?? headers.get("idempotency-key") ?? randomKey();
  headers.set("idempotency-key", asHeaderBytes(idempotencyKey));
  const keyed = call.keyed ?? (client.keyedMethods ?? ["POST"]).some((name) => name.toUpperCase() === method);

  const body = call.body === undefined ? undefined : await encodeBody(call.body, headers);
  const init: RequestInit = { method, headers, body, redirect: "manual" };
  const { url: target } = new Request(withQuery(url, call.query), init);
  return {
    url: target,
    init,
    idempotencyKey,
    repeatable: keyed || READING_METHODS.includes(method),
    timeoutMs: call.timeoutMs ?? client.timeoutMs ?? DEFAULT_TIMEOUT_MS,
    policy: retryPolicy(client.retry, call.retry),
    onRetry: call.onRetry ?? client.onRetry,
    signal: call.signal,
  };
}

export type Prepared = Awaited<ReturnType<typeof prepare>>;

/** Not `crypto.randomUUID`, which a page served over plain HTTP lacks. */
const randomKey = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");

/** A header holds bytes, and the gateway reads a key's as UTF-8. */
const asHeaderBytes = (text: string) => String.fromCharCode(...new TextEncoder().encode(text));

async function encodeBody(body: unknown, headers: Headers): Promise<ArrayBuffer> {
  const isRaw =
    typeof body === "string" ||
    ArrayBuffer.isView(body) ||
    [ArrayBuffer, Blob, FormData, URLSearchParams, ReadableStream].some((type) => body instanceof type);
  const encoded = new Response(isRaw ? (body as BodyInit) : JSON.stringify(body));
  const type = isRaw ? encoded.headers.get("content-type") : "application/json";
  // A multipart body cannot be read without the boundary that its own type names.
  if (type && (body instanceof FormData || !headers.has("content-type"))) headers.set("content-type", type);
  return encoded.arrayBuffer();
}

function withQuery(base: URL, query: Query = {}): URL {
  const url = new URL(base);
  for (const [name, given] of Object.entries(query)) {
    const values = [given].flat().filter((value) => value !== null && value !== undefined);
    if (values.length > 0) url.searchParams.delete(name);
    for (const value of values) url.searchParams.append(name, value instanceof Date ? value.toISOString() : `${value}`);
  }
  return url;
}

function retryPolicy(client: RetryOptions = {}, call: RetryOptions = {}): Required<RetryOptions> {
  const policy = { ...DEFAULT_RETRY };
  for (const name of Object.keys(policy) as (keyof RetryOptions)[]) {
    policy[name] = call[name] ?? client[name] ?? policy[name];
    if (!(policy[name] >= 0))
      throw new TypeError(`retry.${name} must be a number, not negative, but is ${policy[name]}.`);
  }
  return policy;
}
