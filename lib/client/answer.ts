import type { ErrorKind, OncegateError } from "./errors.ts";

/** Redirects are not followed, since they could carry the API key elsewhere. 302 and 303 report work that was done. */
export const isSuccess = ({ ok, status }: Response) => ok || [302, 303, 304].includes(status);

export const isReplay = (headers: Headers) => headers.get("idempotent-replayed") === "true";
export const requestIdOf = (headers: Headers) => headers.get("x-request-id") ?? headers.get("request-id");

/** Throws only if the body does not arrive whole. */
export async function readData(response: Response): Promise<unknown> {
  const bytes = new Uint8Array(await response.arrayBuffer());
  if (bytes.length === 0) return undefined;
  const type = response.headers.get("content-type") ?? "";
  if (!/^text\/|json|[/+]xml/i.test(type)) return bytes;
  const text = new TextDecoder().decode(bytes);
  try {
    return /[/+]json\s*(;|$)/i.test(type) ? JSON.parse(text) : text;
  } catch {
    return text;
  }
}

const members = (value: unknown) => (typeof value === "object" && value ? value : {}) as Record<string, unknown>;
const firstText = (...values: unknown[]) => values.find((value): value is string => typeof value === "string");

/** What an error answer says. Envelopes are flat, as RFC 9457's is, or have an `error` that is an object or a message. */
export function readError({ status, headers, type }: Response, body: unknown) {
  const outer = members(body);
  const inner = members(outer.error);
  const fields = [outer.fields, inner.fields, members(inner.detail).fields].find(Array.isArray);
  const redirect = type === "opaqueredirect" || (status < 400 && headers.has("location"));
  const fallback = redirect
    ? `The API redirects this call to ${headers.get("location") ?? "another URL"}, and redirects are not followed.`
    : `The API answered with status ${status}.`;
  return {
    kind: (headers.get("oncegate-error") ?? "http_error") as ErrorKind,
    code: firstText(inner.code, inner.type, outer.code),
    message: firstText(inner.message, outer.detail, outer.message, outer.error, outer.title) ?? fallback,
    docsUrl: firstText(inner.docs_url, inner.doc_url, outer.type === "about:blank" ? undefined : outer.type) ?? null,
    fields: (fields ?? []) as OncegateError["fields"],
    retryAfterMs: retryAfterMs(headers),
    replayed: isReplay(headers),
    status,
    headers,
    body,
  };
}

function retryAfterMs(headers: Headers): number | null {
  const value = headers.get("retry-after") ?? "";
  if (/^\d+(\.\d+)?$/.test(value)) return Number(value) * 1000;
  // A date is read against the server's own clock, since ours may be wrong.
  const ms = Date.parse(value) - (Date.parse(headers.get("date") ?? "") || Date.now());
  return Number.isNaN(ms) ? null : Math.max(0, ms);
}
