import { type HeaderMap, header } from "../base/http/message.ts";

/** What a CDN or nginx obeys in place of `Cache-Control`. */
const FOR_SHARED_CACHES = [
  "x-accel-expires",
  "surrogate-control",
  "edge-control",
  "cdn-cache-control",
  "cloudflare-cdn-cache-control",
];

/**
 * Keeps a cache in front from giving one customer's answer to another. A backend cannot see to that: it knows callers
 * by `Oncegate-Customer`, which the cache never sees. `credentials` lists the headers that do tell callers apart, if
 * they are known.
 */
export function keepPrivate(headers: HeaderMap, credentials: string | null): void {
  const directives = header(headers, "cache-control")?.match(/(?:[^,"\s]|"[^"]*")+/g);
  const isPublic = directives?.some((directive) => /^public$/i.test(directive));
  const names = credentials ?? (isPublic ? "*" : "Authorization, X-API-Key, Cookie");
  // In one line, because nginx before 1.23 reads only the last.
  const vary = header(headers, "vary");
  headers.vary = vary === "*" || names === "*" ? "*" : vary ? `${vary}, ${names}` : names;
  if (isPublic) return;

  // `private="Set-Cookie"` would allow sharing all the rest.
  const kept = directives?.filter((directive) => !/^(private|s-maxage)\b/i.test(directive));
  headers["cache-control"] = kept?.length ? `private, ${kept.join(", ")}` : "private";
  for (const name of FOR_SHARED_CACHES) if (name in headers) delete headers[name];
}
