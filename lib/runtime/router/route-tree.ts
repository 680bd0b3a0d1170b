import type { Route } from "../../base/config/route.ts";

interface Node {
  literals: Map<string, Node>;
  /** By what follows the parameter in its segment: a `:verb`, or nothing. */
  params: Map<string, Node>;
  /** By method. */
  routes: Map<string, Route>;
  wildcards: Map<string, Route>;
}

const newNode = (): Node => ({ literals: new Map(), params: new Map(), routes: new Map(), wildcards: new Map() });

/** The `:verb` that ends a segment after something else, or nothing. */
export const verbOf = (segment: string) =>
  segment.lastIndexOf(":") > 0 ? segment.slice(segment.lastIndexOf(":")) : "";

const forMethod = (routes: Map<string, Route>, method: string) =>
  routes.get(method) ?? (method === "HEAD" ? routes.get("GET") : undefined) ?? routes.get("ALL");

/** Finds the most specific route for a path: at each segment a literal beats a `:param:verb`, then a `:param`, then `*`. */
export class RouteTree {
  readonly #root = newNode();

  /** `prefer` chooses between two routes whose segments are the same. */
  add(segments: string[], route: Route, prefer: (earlier: Route, later: Route) => Route): void {
    let node = this.#root;
    for (const segment of segments) {
      if (segment === "*") break;
      const [branches, name] = segment.startsWith(":") ? [node.params, verbOf(segment)] : [node.literals, segment];
      const next = branches.get(name) ?? newNode();
      branches.set(name, next);
      node = next;
    }
    const routes = segments.at(-1) === "*" ? node.wildcards : node.routes;
    const earlier = routes.get(route.method);
    routes.set(route.method, earlier ? prefer(earlier, route) : route);
  }

  find(method: string, segments: string[], node = this.#root, depth = 0): Route | undefined {
    const segment = segments[depth];
    if (segment === undefined) return forMethod(node.routes, method) ?? forMethod(node.wildcards, method);
    const under = (next: Node | undefined) => next && this.find(method, segments, next, depth + 1);
    const verb = verbOf(segment);
    return (
      under(node.literals.get(segment)) ??
      (verb === "" ? undefined : under(node.params.get(verb))) ??
      (segment === "" ? undefined : under(node.params.get(""))) ??
      forMethod(node.wildcards, method)
    );
  }
}
