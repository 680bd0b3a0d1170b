import type { MeterTerms } from "../../../db/tables/metering.ts";
import type { Route } from "../../base/config/route.ts";
import type { Context } from "../../base/config/types.ts";
import { capped } from "../../base/util/group.ts";
import type { Demand } from "../billing/reservations.ts";
import type { Caller } from "../customers/caller.ts";
import { reservationFor, taken } from "./meter-terms.ts";

/** What a call must reserve before it runs. It calls the route's own functions, and throws if one gives nonsense. */
export function quote(route: Route, ctx: Context, caller: Caller, meter: MeterTerms | undefined): Demand {
  const quotas = route.quota ? quotaDemand(valueFor(route.quota, ctx), caller) : [];
  if (!meter) return { price: wholePrice(valueFor(route.price ?? 0, ctx)), quotas };
  for (const [name, quota] of caller.quotas) {
    if (quota.counts) quotas.push({ name, amount: taken(meter, quota), ...quota });
  }
  return { price: capped(reservationFor(meter, meter.estimate)), quotas };
}

/** Whether a route's answers say what was charged, even when a call's price comes to nothing. */
export const isPriced = (route: Route) => route.price !== undefined || route.meter !== undefined;

/** A route's price or quota, which may be given as a function. */
export const valueFor = <Value>(option: Value | ((ctx: Context) => Value), ctx: Context): Value =>
  option instanceof Function ? option(ctx) : option;

/** A body can ask for any price. One that is too large to be exact is refused by the claim, like any past the bound. */
const wholePrice = (price: unknown) => wholeAmount(typeof price === "number" ? capped(price) : price, "price");

export function wholeAmount(amount: unknown, name: string): number {
  if (Number.isSafeInteger(amount) && (amount as number) >= 0) return amount as number;
  throw new TypeError(`A route's ${name} must be a whole number, not negative, but was ${amount}`);
}

function quotaDemand(amounts: Record<string, number>, caller: Caller): Demand["quotas"] {
  return Object.entries(amounts).flatMap(([name, amount]) => {
    const quota = caller.quotas.get(name);
    if (!quota) throw new TypeError(`The route names the quota "${name}", which the plan "${caller.plan}" lacks`);
    if (quota.counts) throw new TypeError(`The route names the quota "${name}", which counts what meters report`);
    return wholeAmount(amount, `quota "${name}"`) > 0 ? { name, amount, ...quota } : [];
  });
}
