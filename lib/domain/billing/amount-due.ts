import { type Debtors, entriesSince, lastMonthWithTotals, totalsOfMonths } from "../../../db/queries/amounts-due.ts";
import type { Queries } from "../../../db/session.ts";
import type { Customer } from "../../../db/tables/index.ts";
import { groupBy, sumOf } from "../../base/util/group.ts";
import { idBoundary } from "../../base/util/ids.ts";
import { monthOf, monthSpan } from "../../base/util/time.ts";
import { expiringTotal } from "./expiring.ts";

/**
 * Reads what a month's amounts due follow from, and returns a function that gives each customer's.
 *
 * A month adds to what is owed its charges that expiring credit did not pay and its reversals of credit that an invoice
 * had counted on, less its refunds. That is due as far as the customer was in debt when the month ended, since
 * otherwise credit had paid it. The debt then is worked back from today's balance, so it needs no row from that day.
 */
export async function amountsDue(q: Queries, month: string, debtors: Debtors) {
  const { start, end } = monthSpan(month);
  const months = monthsFrom(month, (await lastMonthWithTotals(q)) ?? month);
  const bounds = { start: idBoundary("led", start), end: idBoundary("led", end) };
  const rows = [...(await totalsOfMonths(q, debtors, month, months)), ...(await entriesSince(q, debtors, bounds))];
  const byCustomer = groupBy(rows, ({ customerId }) => customerId);

  return (customer: Pick<Customer, "id" | "balance" | "expiring">) => {
    const own = byCustomer.get(customer.id) ?? [];
    const ordinaryAtEnd = customer.balance - expiringTotal(customer) - sumOf(own, ({ changeSince }) => changeSince);
    const owed = sumOf(own, (row) => row.owed);
    return Math.max(0, Math.min(owed, -ordinaryAtEnd));
  };
}

function monthsFrom(first: string, last: string): string[] {
  const months = [first];
  for (let month = first; month < last; months.push(month)) month = monthOf(monthSpan(month).end);
  return months;
}
