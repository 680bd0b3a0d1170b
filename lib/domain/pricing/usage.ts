import { z } from "zod";
import { type Days, sumUsage } from "../../../db/queries/meter-totals.ts";
import type { Queries } from "../../../db/session.ts";
import { sumDecimals, toDecimal } from "../../base/util/decimal.ts";
import { groupBy, sumOf } from "../../base/util/group.ts";
import { exactCost } from "./document.ts";

export const usageLineSchema = z.object({
  route: z.string(),
  label: z.string().nullable(),
  name: z.string(),
  quantity: z.number(),
  cost: exactCost,
});

export const usageReportSchema = z.object({
  totals: z.array(usageLineSchema.extend({ calls: z.int() })),
  days: z.array(usageLineSchema.extend({ day: z.string().describe("A UTC day."), calls: z.int() })),
});

type Sum = Omit<Awaited<ReturnType<typeof sumUsage>>[number], "group">;

const toLine = ({ route, label, name, quantity, cost }: Sum): z.output<typeof usageLineSchema> => ({
  route,
  label: label || null,
  name,
  quantity: Number(quantity),
  cost: toDecimal(cost),
});

/** Days compare as text, so the 31st bounds a shorter month too. */
export const daysOf = (month: string): Days => [`${month}-01`, `${month}-31`];

/** The `usage` of a month's statements. */
export async function usageByCustomer(q: Queries, month: string, customerIds: string[]) {
  const sums = groupBy(await sumUsage(q, { days: daysOf(month), customerIds }, "customerId"), ({ group }) => group);
  return (customerId: string) => (sums.get(customerId) ?? []).map(toLine);
}

/** What one customer, or all of an API's, used on each day and in all. */
export async function meteredUsage(
  q: Queries,
  { days, api = "", customerId }: { days: Days; api?: string; customerId?: string },
): Promise<z.output<typeof usageReportSchema>> {
  const daily = await sumUsage(q, customerId ? { days, customerIds: [customerId] } : { days, api }, "day");
  const lines = groupBy(daily, ({ route, label, name }) => `${route}\n${label}\n${name}`);
  return {
    totals: [...lines.keys()].sort().map((key) => {
      const rows = lines.get(key) ?? [];
      const sum = (field: "quantity" | "cost") => sumDecimals(rows.map((row) => row[field]));
      const line = toLine({ ...(rows[0] as Sum), quantity: sum("quantity"), cost: sum("cost") });
      return { ...line, calls: sumOf(rows, ({ calls }) => calls) };
    }),
    days: daily.map((row) => ({ day: row.group, ...toLine(row), calls: row.calls })),
  };
}
