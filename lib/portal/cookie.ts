import { PORTAL_COOKIE, portalPath } from "../base/http/paths.ts";
import type { Cookie } from "../ops/auth/cookie.ts";

/** Each API's portal has a session of its own, and only its calls are sent it. */
export const portalCookie = ({ name }: { name: string }): Cookie => ({
  name: PORTAL_COOKIE,
  path: `${portalPath(name)}/api`,
});
