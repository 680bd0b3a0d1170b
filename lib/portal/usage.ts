/** A customer's usage by day, for the portal and for the `usage` builtin alike. */
import { z } from "zod";
import { Problem } from "../base/contracts/problem.ts";
import { groupBy, sumOf } from "../base/util/group.ts";
import { DAY, dayOf } from "../base/util/time.ts";
import { usageLineSchema } from "../domain/pricing/usage.ts";
import type { NodeParts } from "../runtime/runtime.ts";
import { type DailyCharges, dailyCharges } from "./daily-charges.ts";

const DEFAULT_DAYS = 30;
const MAX_DAYS = 366;

const day = z
  .string()
  .trim()
  .pipe(z.iso.date("Expected a day such as 2027-01-31"))
  .refine((day) => day >= "2000", "Must be in 2000 or later");

export const usageInput = z
  .strictObject({
    from: day.describe(`The first UTC day. By default the period is ${DEFAULT_DAYS} days.`),
    to: day.describe("The last UTC day. By default today."),
  })
  .partial();

const sums = {
  calls: z.int().describe("Those that were charged."),
  charged: z.int().describe("Refunds leave it as it is."),
};
const periodSchema = z.object({
  ...sums,
  routes: z.array(z.object({ route: z.string(), ...sums })).describe("The dearest first."),
  usage: z.array(usageLineSchema).describe("What metered calls used, by route and label."),
});

export const usageSchema = periodSchema.extend({
  from: z.string(),
  to: z.string(),
  data: z.array(periodSchema.extend({ day: z.string() })).describe("Every day of the period, oldest first."),
});

const totalOf = (rows: DailyCharges[]) => ({
  calls: sumOf(rows, ({ calls }) => calls),
  charged: sumOf(rows, ({ charged }) => charged),
});

function summarise(rows: DailyCharges[]) {
  const routes = [...groupBy(rows, ({ route }) => route)].map(([route, ofRoute]) => ({ route, ...totalOf(ofRoute) }));
  return { ...totalOf(rows), routes: routes.sort((a, b) => b.charged - a.charged || a.route.localeCompare(b.route)) };
}

export async function usageOf(
  { store, clock }: NodeParts,
  customerId: string,
  input: z.output<typeof usageInput>,
): Promise<z.output<typeof usageSchema>> {
  const { to = dayOf(clock.now()), from = dayOf(Date.parse(to) - (DEFAULT_DAYS - 1) * DAY) } = input;
  const length = (Date.parse(to) - Date.parse(from)) / DAY + 1;
  if (length < 1 || length > MAX_DAYS) {
    throw Problem.invalid([{ field: "from", message: `The period must be from 1 to ${MAX_DAYS} days long` }]);
  }
  const days = Array.from({ length }, (_, i) => dayOf(Date.parse(from) + i * DAY));
  const charges: DailyCharges[] = [];
  for (const month of new Set(days.map((day) => day.slice(0, 7)))) {
    charges.push(...(await dailyCharges(store, customerId, month)).filter(({ day }) => day >= from && day <= to));
  }
  const metered = await store.scan.meteredUsage({ customerId, days: [from, to] });
  const [chargesOn, usageOn] = [groupBy(charges, ({ day }) => day), groupBy(metered.days, ({ day }) => day)];
  const data = days.map((day) => ({ day, ...summarise(chargesOn.get(day) ?? []), usage: usageOn.get(day) ?? [] }));
  return { from, to, ...summarise(charges), usage: metered.totals, data };
}
