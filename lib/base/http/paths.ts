export const OPS_PATH = "/api/ops";
export const REFERENCE_PATH = "/reference";
const DASHBOARD_PATH = "/dashboard";
/** Every page's scripts and styles. */
const ASSETS_PATH = "/_next";
export const PAGE_PATHS = [DASHBOARD_PATH, REFERENCE_PATH, ASSETS_PATH];
/** The dashboard's session and a portal's. Neither goes to an upstream, and an upstream cannot set them. */
export const SESSION_COOKIE = "oncegate_session";
export const PORTAL_COOKIE = "oncegate_portal";

/** Reserved only for an API that has a portal. */
export const portalPath = (api: string) => `/portal/${api}`;

export const isUnder = (path: string, prefix: string) =>
  path.startsWith(prefix) && (path.length === prefix.length || path[prefix.length] === "/");

/** The API whose portal a path is under, if any. */
export const portalAt = <Api extends { name: string; portal?: object }>(apis: Api[], path: string) =>
  path.startsWith("/portal/") ? apis.find(({ name, portal }) => portal && isUnder(path, portalPath(name))) : undefined;

/** A portal's pages, as against its calls. Only plain spellings count, so that Next.js cannot read one as a call. */
export const isPortalPage = (path: string) => /^\/portal\/[\w.-]+(\/(?!api(\/|$))[\w-]+(\/[^/\\]+)?)?\/?$/i.test(path);

type Site = { reference: boolean; apis: { portal?: object }[] };

/** Whether a path is one that Next.js serves, portals aside. A port leaves to the APIs the paths of pages that it lacks. */
export function isPage(path: string, { reference, apis }: Site, hasDashboard: boolean): boolean {
  if (isUnder(path, DASHBOARD_PATH)) return hasDashboard;
  if (isUnder(path, REFERENCE_PATH)) return reference;
  return isUnder(path, ASSETS_PATH) && (hasDashboard || reference || apis.some(({ portal }) => portal));
}

/** Where no API can be mounted. */
export const reservedPaths = (reference: boolean) =>
  [...PAGE_PATHS, OPS_PATH].filter((path) => reference || path !== REFERENCE_PATH);

export interface Target {
  /** As sent, less its dot segments. The server's split, the route match and the fingerprint all use this one path. */
  path: string;
  /** As sent, with its `?`; or empty. */
  search: string;
}

export function parseTarget(target: string): Target {
  // A client that takes us for a proxy sends a whole URL. A fragment is never part of a request.
  const local = target[0] === "/" ? target : `/${target.replace(/^\w+:\/\/[^/?]*\/?/, "")}`;
  const end = local.includes("#") ? local.indexOf("#") : local.length;
  const mark = local.includes("?") ? Math.min(local.indexOf("?"), end) : end;
  const path = local.slice(0, mark);
  return { path: /\/(\.|%2e)/i.test(path) ? withoutDotSegments(path) : path, search: local.slice(mark, end) };
}

function withoutDotSegments(path: string): string {
  const segments = path.split("/").slice(1);
  const kept: string[] = [];
  for (const [i, segment] of segments.entries()) {
    const dots = segment.replace(/%2e/gi, ".");
    if (dots === "..") kept.pop();
    if (dots !== "." && dots !== "..") kept.push(segment);
    else if (i === segments.length - 1) kept.push("");
  }
  return `/${kept.join("/")}`;
}
