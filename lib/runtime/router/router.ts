import { unescape as decode } from "node:querystring";
import type { Route } from "../../base/config/route.ts";
import { atLeastAsDear, dearer } from "../../domain/pricing/dearest.ts";
import { RouteTree } from "./route-tree.ts";

export interface Match {
  route: Route;
  params: Record<string, string>;
}

const segmentsOf = (path: string) => path.split("/").slice(1);
const lowerCase = (segments: string[]) => segments.map((segment) => segment.toLowerCase());
export const isWildcard = (route: Route) => route.path.endsWith("*");
const isLiteral = (route: Route) => !route.path.includes("/:") && !isWildcard(route);

/** Sorts as the route tree chooses. */
const specificity = (route: Route) =>
  `${segmentsOf(route.path)
    .map((segment) => (segment === "*" ? 0 : segment.startsWith(":") ? 1 : 2))
    .join("")}3`;

/**
 * Matches paths to routes. A backend may read `/V1//run.json` as `/v1/run`, so a path that would otherwise be passed
 * on under a looser route is read that way too, and pays what the backend's route would cost.
 */
export class Router {
  readonly #exact = new RouteTree();
  readonly #lenient = new RouteTree();
  /** By path: the routes with neither a parameter nor a wildcard, which need no walk of a tree. */
  readonly #literal = new Map<string, Route[]>();

  constructor(routes: Route[]) {
    for (const route of routes) {
      // The user's routes come before the builtins, and win.
      const encoded = route.path.replace(/[^!-~]+/g, encodeURIComponent);
      this.#exact.add(segmentsOf(encoded), route, (earlier) => earlier);
      this.#lenient.add(lowerCase(readLeniently(encoded, false).segments), route, dearer);
      if (isLiteral(route)) this.#literal.set(encoded, [...(this.#literal.get(encoded) ?? []), route]);
    }
  }

  find(method: string, path: string): Match | undefined {
    const literal = this.#literal.get(path)?.find((route) => route.method === method);
    if (literal) return { route: literal, params: {} };

    const segments = segmentsOf(path);
    const route = this.#exact.find(method, segments);
    if (!route) return undefined;
    if (isLiteral(route)) return { route, params: {} };

    const exact = {
      route,
      params: paramsOf(
        route,
        segments.map((segment) => decode(segment)),
      ),
    };
    return route.handler && !isWildcard(route) ? exact : this.#findLeniently(method, path, exact);
  }

  #findLeniently(method: string, path: string, exact: Match): Match | undefined {
    let best = exact;
    for (const splitEncoded of /%2f|%5c|\\/i.test(path) ? [false, true] : [false]) {
      const { segments, climbs } = readLeniently(path, splitEncoded);
      const route = this.#lenient.find(method, lowerCase(segments));
      // A hidden `..` may lead the backend out of the route that the path seemed to be under.
      if (climbs && !route) return undefined;
      if (!route || route.public || route === exact.route) continue;
      if (climbs || specificity(route) > specificity(best.route)) {
        best = { route: atLeastAsDear(route, best.route), params: paramsOf(route, segments) };
      }
    }
    return best;
  }
}

/** Decoded, and without doubled or trailing slashes, `;parameters`, padding or a `.json` ending. */
function readLeniently(path: string, splitEncoded: boolean): { segments: string[]; climbs: boolean } {
  const segments: string[] = [];
  let climbs = false;
  for (const part of splitEncoded ? decode(path).split(/[/\\]/) : path.split("/").map((part) => decode(part))) {
    const segment = part.replace(/[;\0].*/s, "").trim();
    if (segment === "..") {
      segments.pop();
      climbs = true;
    } else if (segment !== "" && segment !== ".") segments.push(segment);
  }
  const last = segments.pop()?.replace(/\.json$/i, "");
  return { segments: last ? [...segments, last] : segments, climbs };
}

function paramsOf(route: Route, segments: string[]): Record<string, string> {
  const params: Record<string, string> = {};
  segmentsOf(route.path).forEach((pattern, i) => {
    if (pattern === "*") params["*"] = segments.slice(i).join("/");
    else if (pattern.startsWith(":")) params[pattern.slice(1)] = segments[i] ?? "";
  });
  return params;
}
