import { unescape as decode } from "node:querystring";
import type { Route } from "../../base/config/route.ts";
import { atLeastAsDear, dearer } from "../../domain/pricing/dearest.ts";
import { isPriced } from "../../domain/pricing/quote.ts";
import { readingsOf, readLeniently } from "./readings.ts";
import { RouteTree, verbOf } from "./route-tree.ts";

export interface Match {
  route: Route;
  params: Record<string, string>;
  /** The routes that a backend might take the path for, where those are not just `route`. */
  otherReadings?: Route[];
}

const segmentsOf = (path: string) => path.split("/").slice(1);
const lowerCase = (segments: string[]) => segments.map((segment) => segment.toLowerCase());
export const isWildcard = (route: Route) => route.path.endsWith("*");
const isLiteral = (route: Route) => !route.path.includes("/:") && !isWildcard(route);

/** Sorts as the route tree chooses. */
const specificity = (route: Route) =>
  `${segmentsOf(route.path)
    .map((segment) => (segment === "*" ? 0 : !segment.startsWith(":") ? 3 : verbOf(segment) ? 2 : 1))
    .join("")}4`;

/**
 * Matches paths to routes. A backend may read `/V1//run.xml` as `/v1/run`, so a path that would otherwise be passed
 * on under a looser route is read that way too, and pays what the backend's route would cost.
 */
export class Router {
  readonly #exact = new RouteTree();
  readonly #lenient = new RouteTree();
  /** By path: the routes with neither a parameter nor a wildcard, which need no walk of a tree. */
  readonly #literal = new Map<string, Route[]>();
  /** By the one that the lenient tree keeps: the routes that differ from it only in their spelling. */
  readonly #twins = new Map<Route, Route[]>();

  constructor(routes: Route[]) {
    for (const route of routes) {
      // The user's routes come before the builtins, and win.
      const encoded = route.path.replace(/[^!-~]+/g, encodeURIComponent);
      this.#exact.add(segmentsOf(encoded), route, (earlier) => earlier);
      this.#lenient.add(lowerCase(readLeniently(encoded, false).segments), route, (earlier) => {
        const kept = dearer(earlier, route);
        // A route of the user's hides a builtin with the same name altogether.
        if (!route.builtin) this.#twins.set(kept, [...(this.#twins.get(earlier) ?? [earlier]), route]);
        return kept;
      });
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
    let others: Route[] | undefined;
    for (const { segments, climbs, shortened } of readingsOf(path)) {
      const route = this.#lenient.find(method, lowerCase(segments));
      if (climbs && !shortened && !route) return undefined;
      if (!route || route.public) continue;
      const twins = this.#twins.get(route);
      if (route === exact.route && !twins) continue;
      // `/account.css` is the backend's file, and there is no price to protect by giving it to a handler of `/account`.
      if (shortened && route.handler && !isPriced(route) && !route.quota) continue;
      // Without its ending a path can fall to a catch-all, which no backend prefers to the route that fits it whole.
      if (!shortened || specificity(route) >= specificity(exact.route))
        others = [...(others ?? []), ...(twins ?? [route])];
      if (route !== exact.route && ((climbs && !shortened) || specificity(route) > specificity(best.route))) {
        best = { route: atLeastAsDear(route, best.route), params: paramsOf(route, segments) };
      }
    }
    return others ? { ...best, otherReadings: [exact.route, ...others] } : best;
  }
}

function paramsOf(route: Route, segments: string[]): Record<string, string> {
  const params: Record<string, string> = {};
  segmentsOf(route.path).forEach((pattern, i) => {
    if (pattern === "*") params["*"] = segments.slice(i).join("/");
    else if (pattern.startsWith(":")) {
      const end = -verbOf(pattern).length || undefined;
      params[pattern.slice(1, end)] = segments[i]?.slice(0, end) ?? "";
    }
  });
  return params;
}
