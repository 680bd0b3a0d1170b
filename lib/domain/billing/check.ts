import {
  type CustomerSpan,
  entriesBesidesCharges,
  ledgerSums,
  monthsWithTotals,
  openReservations,
  refundedCharges,
  totalsOfMonth,
} from "../../../db/queries/books.ts";
import { listCustomers } from "../../../db/queries/customer-lists.ts";
import type { Queries } from "../../../db/session.ts";
import { groupBy } from "../../base/util/group.ts";
import { monthSpan } from "../../base/util/time.ts";
import { meterFigures } from "../pricing/check.ts";
import { type DiscrepancyKind, figuresOf, type Rows } from "./figures.ts";

export { DISCREPANCY_KINDS } from "./figures.ts";

export interface Discrepancy {
  kind: DiscrepancyKind;
  customer_id: string;
  message: string;
  /** The figure that is kept, and what its rows add up to. */
  stored: number;
  computed: number;
}

const CUSTOMERS_AT_ONCE = 500;
const MAX_PROBLEMS = 1000;

function byOwner<Row extends { customerId: string }>(rows: Row[]) {
  const groups = groupBy(rows, ({ customerId }) => customerId);
  return (customerId: string) => groups.get(customerId) ?? [];
}

/** Recomputes every kept figure from its rows. It reads one snapshot, so traffic meanwhile shows as no problem. */
export async function checkBooks(q: Queries) {
  const months = (await monthsWithTotals(q)).map((month) => ({ month, ...monthSpan(month) }));
  const open = byOwner(await openReservations(q));
  const problems: Discrepancy[] = [];
  let checked = 0;

  for (let before: string | undefined; problems.length < MAX_PROBLEMS; ) {
    const customers = await listCustomers(q, { before, limit: CUSTOMERS_AT_ONCE });
    before = customers.at(-1)?.id;
    if (before === undefined) break;
    const span: CustomerSpan = [before, customers[0]?.id ?? before];
    const sums = byOwner(await ledgerSums(q, span, months));
    const entries = byOwner(await entriesBesidesCharges(q, span));
    const charges = new Map((await refundedCharges(q, span)).map(({ operationId, amount }) => [operationId, -amount]));
    const monthly: Rows<typeof totalsOfMonth> = [];
    for (const { month } of months) monthly.push(...(await totalsOfMonth(q, span, month)));
    const totals = byOwner(monthly);
    const meterFiguresOf = await meterFigures(q, span);

    for (const customer of customers) {
      const { id } = customer;
      const rows = { sums: sums(id), totals: totals(id), entries: entries(id), open: open(id), charges };
      for (const [kind, what, stored, computed] of [...figuresOf(customer, rows), ...meterFiguresOf(customer)]) {
        if (stored === computed) continue;
        const message = `${what} is ${stored}, and should be ${computed}.`;
        problems.push({ kind, customer_id: id, message, stored: Number(stored), computed: Number(computed) });
      }
    }
    checked += customers.length;
  }
  return { ok: problems.length === 0, customers: checked, problems: problems.slice(0, MAX_PROBLEMS) };
}
