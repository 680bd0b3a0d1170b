import type { Route } from "../../base/config/route.ts";

interface Node {
  literals: Map<string, Node>;
  param?: Node;
  /** By method. */
  routes: Map<string, Route>;
  wildcards: Map<string, Route>;
}

const newNode = (): Node => ({ literals: new Map(), routes: new Map(), wildcards: new Map() });

const forMethod = (routes: Map<string, Route>, method: string) =>
  routes.get(method) ?? (method === "HEAD" ? routes.get("GET") : undefined) ?? routes.get("ALL");

/** Finds the most specific route for a path: at each segment a literal beats a `:param`, which beats `*`. */
export class RouteTree {
  readonly #root = newNode();

  /** `prefer` chooses between two routes whose segments are the same. */
  add(segments: string[], route: Route, prefer: (earlier: Route, later: Route) => Route): void {
    let node = this.#root;
    for (const segment of segments) {
      if (segment === "*") break;
      const isParam = segment.startsWith(":");
      const next = (isParam ? node.param : node.literals.get(segment)) ?? newNode();
      if (isParam) node.param = next;
      else node.literals.set(segment, next);
      node = next;
    }
    const routes = segments.at(-1) === "*" ? node.wildcards : node.routes;
    const earlier = routes.get(route.method);
    routes.set(route.method, earlier ? prefer(earlier, route) : route);
  }

  find(method: string, segments: string[], node = this.#root, depth = 0): Route | undefined {
    const segment = segments[depth];
    if (segment === undefined) return forMethod(node.routes, method) ?? forMethod(node.wildcards, method);
    const literal = node.literals.get(segment);
    return (
      (literal && this.find(method, segments, literal, depth + 1)) ??
      (node.param && segment !== "" ? this.find(method, segments, node.param, depth + 1) : undefined) ??
      forMethod(node.wildcards, method)
    );
  }
}
