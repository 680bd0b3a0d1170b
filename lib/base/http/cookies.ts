import { PORTAL_COOKIE, SESSION_COOKIE } from "./paths.ts";

export function isSessionCookie(cookie: string): boolean {
  const name = cookie
    .split("=")
    .find((part) => part.trim())
    ?.trim();
  return name === SESSION_COOKIE || name === PORTAL_COOKIE;
}

/** A `Cookie` header that may leave the gateway. Undefined if the session's was the only cookie in it. */
export function withoutSessionCookie(cookies: string): string | undefined {
  if (!cookies.includes(SESSION_COOKIE) && !cookies.includes(PORTAL_COOKIE)) return cookies;
  const others = cookies.split(/;\s*/).filter((cookie) => !isSessionCookie(cookie));
  return others.length > 0 ? others.join("; ") : undefined;
}
