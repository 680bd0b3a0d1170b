import type { CustomerSpan } from "../../../db/queries/books.ts";
import { costedCharges, meterTotalsOf } from "../../../db/queries/meter-totals.ts";
import type { Queries } from "../../../db/session.ts";
import type { Customer } from "../../../db/tables/index.ts";
import { type Decimal, sumDecimals, toDecimal } from "../../base/util/decimal.ts";
import { groupBy } from "../../base/util/group.ts";
import { dayOf } from "../../base/util/time.ts";
import { linesOf } from "./meter-terms.ts";

const CHARGES_AT_ONCE = 5000;
const FRACTION = "The fraction that is carried";

export type MeterFigure = [kind: "fraction" | "usage_total", what: string, stored: Decimal, computed: Decimal];

type Sums = Map<string, Decimal>;
type Line = { day: string; route: string | null; label: string | null; name: string };

const add = (sums: Sums, what: string, ...amounts: (Decimal | number)[]) =>
  sums.set(what, sumDecimals([sums.get(what) ?? 0, ...amounts]));

function addLine(sums: Sums, { day, route, label, name }: Line, quantity: Decimal | number, cost: Decimal): void {
  const line = `${name} on ${route}${label ? ` (${label})` : ""} on ${day}`;
  add(sums, `The quantity of ${line}`, quantity);
  add(sums, `The cost of ${line}`, cost);
}

/** Works out again, from each charge's own usage and rates, the daily totals and the fraction that is left. */
export async function meterFigures(q: Queries, span: CustomerSpan): Promise<(customer: Customer) => MeterFigure[]> {
  const computed = new Map<string, Sums>();
  for (let page = await costedCharges(q, span, undefined, CHARGES_AT_ONCE); page.length > 0; ) {
    for (const { customerId, route, createdAt, amount, cost, uncollected, metering } of page) {
      const sums = computed.get(customerId) ?? new Map();
      computed.set(customerId, add(sums, FRACTION, cost ?? 0, amount, -uncollected));
      if (!metering) continue;
      for (const { name, quantity, cost } of linesOf(metering, metering.usage)) {
        addLine(sums, { day: dayOf(createdAt), route, label: metering.label, name }, quantity, cost);
      }
    }
    page = await costedCharges(q, span, page.at(-1), CHARGES_AT_ONCE);
  }
  const totals = groupBy(await meterTotalsOf(q, span), ({ customerId }) => customerId);

  return ({ id, fraction }) => {
    const stored: Sums = new Map([[FRACTION, toDecimal(fraction)]]);
    for (const row of totals.get(id) ?? []) addLine(stored, row, row.quantity, row.cost);
    const sums = computed.get(id);
    return [...new Set([...stored.keys(), ...(sums?.keys() ?? [])])].map((what) => [
      what === FRACTION ? "fraction" : "usage_total",
      what,
      stored.get(what) ?? "0",
      sums?.get(what) ?? "0",
    ]);
  };
}
