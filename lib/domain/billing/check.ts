import {
  type CustomerSpan,
  ledgerSums,
  monthsWithTotals,
  openReservations,
  totalsOfMonth,
} from "../../../db/queries/books.ts";
import { listCustomers } from "../../../db/queries/customer-lists.ts";
import type { Queries } from "../../../db/session.ts";
import type { Customer } from "../../../db/tables/index.ts";
import { groupBy, sumOf } from "../../base/util/group.ts";
import { monthSpan } from "../../base/util/time.ts";

export const DISCREPANCY_KINDS = ["balance", "reserved_credit", "reserved_quota", "leak", "monthly_total"] as const;

export interface Discrepancy {
  kind: (typeof DISCREPANCY_KINDS)[number];
  customer_id: string;
  message: string;
  /** The figure that is kept, and what its rows add up to. */
  stored: number;
  computed: number;
}

const CUSTOMERS_AT_ONCE = 500;
const MAX_PROBLEMS = 1000;

type Rows<Query extends (...args: never[]) => unknown> = Awaited<ReturnType<Query>>;
type Figure = [kind: Discrepancy["kind"], what: string, stored: number, computed: number];

const ownerOf = (row: { customerId: string }) => row.customerId;

/** Recomputes every kept figure from its rows. It reads one snapshot, so traffic meanwhile shows as no problem. */
export async function checkBooks(q: Queries) {
  const months = (await monthsWithTotals(q)).map((month) => ({ month, ...monthSpan(month) }));
  const reservations = groupBy(await openReservations(q), ownerOf);
  const problems: Discrepancy[] = [];
  let checked = 0;

  for (let before: string | undefined; problems.length < MAX_PROBLEMS; ) {
    const customers = await listCustomers(q, { before, limit: CUSTOMERS_AT_ONCE });
    before = customers.at(-1)?.id;
    if (before === undefined) break;
    const span: CustomerSpan = [before, customers[0]?.id ?? before];
    const entries = groupBy(await ledgerSums(q, span, months), ownerOf);
    const monthly: Rows<typeof totalsOfMonth> = [];
    for (const { month } of months) monthly.push(...(await totalsOfMonth(q, span, month)));
    const totals = groupBy(monthly, ownerOf);

    for (const customer of customers) {
      const { id } = customer;
      const figures = [
        ...ledgerFigures(customer, entries.get(id) ?? [], totals.get(id) ?? []),
        ...reservationFigures(customer, reservations.get(id) ?? []),
      ];
      for (const [kind, what, stored, computed] of figures) {
        const message = `${what} is ${stored}, and should be ${computed}.`;
        if (stored !== computed) problems.push({ kind, customer_id: id, message, stored, computed });
      }
    }
    checked += customers.length;
  }
  return { ok: problems.length === 0, customers: checked, problems: problems.slice(0, MAX_PROBLEMS) };
}

function* ledgerFigures(
  customer: Customer,
  entries: Rows<typeof ledgerSums>,
  totals: Rows<typeof totalsOfMonth>,
): Generator<Figure> {
  yield ["balance", "The balance", customer.balance, sumOf(entries, ({ amount }) => amount)];

  const lineOf = ({ month, route }: { month: string; route: string | null }) =>
    `${route} in ${month || "a month that has no totals"}`;
  const posted = groupBy(
    entries.filter(({ kind }) => kind === "charge" || kind === "refund"),
    lineOf,
  );
  const kept = new Map(totals.map((row) => [lineOf(row), row]));
  for (const line of new Set([...posted.keys(), ...kept.keys()])) {
    const sum = (kind: string) =>
      sumOf(posted.get(line) ?? [], (row) => (row.kind === kind ? Math.abs(row.amount) : 0));
    yield ["monthly_total", `The total charged for ${line}`, kept.get(line)?.charged ?? 0, sum("charge")];
    yield ["monthly_total", `The total refunded for ${line}`, kept.get(line)?.refunded ?? 0, sum("refund")];
  }
}

function* reservationFigures(customer: Customer, open: Rows<typeof openReservations>): Generator<Figure> {
  yield ["reserved_credit", "The reserved credit", customer.reserved, sumOf(open, ({ price }) => price)];

  const ended = open.filter(({ state }) => state !== "running" && state !== "held");
  yield [
    "leak",
    "The number of ended operations that keep a reservation",
    sumOf(ended, (row) => row.count - row.jobs),
    0,
  ];

  const uses = open.flatMap(({ quotas, count }) => (quotas ?? []).map((use) => ({ ...use, count })));
  const byQuota = groupBy(uses, ({ name }) => name);
  for (const name of new Set([...Object.keys(customer.quotas), ...byQuota.keys()])) {
    const computed = sumOf(byQuota.get(name) ?? [], ({ amount, count }) => amount * count);
    yield ["reserved_quota", `The reserved ${name} quota`, customer.quotas[name]?.reserved ?? 0, computed];
  }
}
