import { type HeaderMap, header } from "./message.ts";

const ALWAYS = new Set([
  "connection",
  "keep-alive",
  "proxy-authenticate",
  "proxy-authorization",
  "proxy-connection",
  "te",
  "trailer",
  "transfer-encoding",
  "upgrade",
  "http2-settings",
]);

/** Tells which of a message's headers are about one connection, and so must not be passed on. */
export function hopByHop(headers: Partial<HeaderMap>): (name: string) => boolean {
  const named = header(headers, "connection")
    ?.toLowerCase()
    .split(",")
    .map((name) => name.trim());
  return (name) => ALWAYS.has(name) || named?.includes(name) === true;
}
