import { SESSION_COOKIE } from "./paths.ts";

export const isSessionCookie = (cookie: string) =>
  cookie
    .split("=")
    .find((part) => part.trim())
    ?.trim() === SESSION_COOKIE;

/** A `Cookie` header that may leave the gateway. Undefined if the session's was the only cookie in it. */
export function withoutSessionCookie(cookies: string): string | undefined {
  if (!cookies.includes(SESSION_COOKIE)) return cookies;
  const others = cookies.split(/;\s*/).filter((cookie) => !isSessionCookie(cookie));
  return others.length > 0 ? others.join("; ") : undefined;
}
