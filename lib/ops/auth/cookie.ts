import { parse, serialize } from "hono/utils/cookie";
import { Problem } from "../../base/contracts/problem.ts";
import { header, type Incoming } from "../../base/http/message.ts";
import { OPS_PATH, SESSION_COOKIE } from "../../base/http/paths.ts";
import { type ProxyTrust, requestOrigin } from "../../base/http/peer.ts";
import { SECOND } from "../../base/util/time.ts";

/** A session's cookie. Its path keeps a browser from sending it to customers' routes. */
export interface Cookie {
  name: string;
  path: string;
}

export const OPS_COOKIE: Cookie = { name: SESSION_COOKIE, path: OPS_PATH };

export const readSessionCookie = ({ name }: Cookie, { headers }: Incoming): string | undefined =>
  parse(header(headers, "cookie") ?? "", name)[name];

/** A Set-Cookie header. With no session, it clears the cookie. */
export function sessionCookie(
  { name, path }: Cookie,
  incoming: Incoming,
  trust: ProxyTrust,
  session: { secret: string; ttlMs: number } | null,
) {
  return serialize(name, session?.secret ?? "", {
    path,
    httpOnly: true,
    sameSite: "Strict",
    // Over plain HTTP a browser would drop a Secure cookie. Origin tells of TLS that ended at an untrusted proxy.
    secure: [requestOrigin(incoming, trust), header(incoming.headers, "origin")].some((url) =>
      url?.startsWith("https:"),
    ),
    maxAge: (session?.ttlMs ?? 0) / SECOND,
  });
}

/**
 * Refuses what a browser sent for a page of another origin. That includes an upstream's pages, whose sandbox makes
 * their origin `null`. A client that sends neither header is no browser, and holds its cookie by its own choice.
 */
export function assertOwnOrigin(incoming: Incoming, trust: ProxyTrust): void {
  const site = header(incoming.headers, "sec-fetch-site");
  const origin = header(incoming.headers, "origin");
  // The browser's own verdict holds even behind a proxy that rewrites Host. Over plain HTTP it gives none.
  const own = site
    ? (site === "same-origin" || site === "none") && origin !== "null"
    : origin === undefined || hostOf(origin) === hostOf(requestOrigin(incoming, trust));
  if (!own) throw new Problem("forbidden", "A page of another origin cannot use this session.");
}

const hostOf = (origin: string) => origin.replace(/^https?:\/\//, "").toLowerCase();
