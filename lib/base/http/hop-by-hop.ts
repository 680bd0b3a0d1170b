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

const isAlways = (name: string) => ALWAYS.has(name);

/** Tells which of a message's headers are about one connection, and so must not be passed on. */
export function hopByHop(headers: Partial<HeaderMap>): (name: string) => boolean {
  const connection = header(headers, "connection")?.toLowerCase();
  if (connection === undefined || isAlways(connection)) return isAlways;
  const named = connection.split(",").map((name) => name.trim());
  return (name) => isAlways(name) || named.includes(name);
}
