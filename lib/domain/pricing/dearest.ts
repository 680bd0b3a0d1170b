import type { Route } from "../../base/config/route.ts";
import { valueFor } from "./quote.ts";

function cost({ price = 0, meter, public: open }: Route): number {
  if (open) return -1;
  return typeof price === "number" && !meter ? price : Infinity;
}

/** Of two routes that a backend may take for the same. */
export const dearer = (a: Route, b: Route) => (cost(b) > cost(a) ? b : a);

/** We cannot know which reading the backend takes, so the call costs the greater of the two. */
export function atLeastAsDear(route: Route, other: Route): Route {
  const { price, quota } = other;
  // A free wildcard's pool may well be the roomier one, so it must not stand in for the listed route's default.
  const pool = route.pool ?? (cost(other) > cost(route) ? other.pool : undefined);
  const merged = { ...route, pool, readsBody: route.readsBody || other.readsBody };
  // A meter cannot be compared with anything before the call has run, so the listed route's way of charging wins.
  if (other.meter || (price && route.meter)) Object.assign(merged, { price, meter: other.meter });
  else if (price) merged.price = (ctx) => Math.max(valueFor(route.price ?? 0, ctx), valueFor(price, ctx));
  if (quota) {
    merged.quota = (ctx) => {
      const amounts = [route.quota ?? {}, quota].flatMap((option) => Object.entries(valueFor(option, ctx)));
      return Object.fromEntries(amounts.sort(([, a], [, b]) => a - b));
    };
  }
  return merged;
}
