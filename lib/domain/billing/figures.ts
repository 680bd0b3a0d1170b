// The figures that the check of the books compares: each as it is kept, and as its rows add up.
import type { entriesBesidesCharges, ledgerSums, openReservations, totalsOfMonth } from "../../../db/queries/books.ts";
import type { Customer } from "../../../db/tables/index.ts";
import { groupBy, sumOf } from "../../base/util/group.ts";
import { monthOf, monthSpan } from "../../base/util/time.ts";
import { expiringTotal } from "./expiring.ts";

export const DISCREPANCY_KINDS = [
  "balance",
  "reserved_credit",
  "reserved_quota",
  "leak",
  "running",
  "fraction",
  "usage_total",
  "monthly_total",
  "expiring_credit",
  "month_count",
  "repeat",
] as const;
export type DiscrepancyKind = (typeof DISCREPANCY_KINDS)[number];

export type Rows<Query extends (...args: never[]) => unknown> = Awaited<ReturnType<Query>>;
type Figures = Generator<[kind: DiscrepancyKind, what: string, stored: number, computed: number]>;

interface CustomerRows {
  sums: Rows<typeof ledgerSums>;
  totals: Rows<typeof totalsOfMonth>;
  entries: Rows<typeof entriesBesidesCharges>;
  open: Rows<typeof openReservations>;
  /** The amount of each charge that has a refund, by its operation. */
  charges: Map<string | null, number>;
}

export function* figuresOf(customer: Customer, rows: CustomerRows): Figures {
  yield* ledgerFigures(customer, rows);
  yield* reservationFigures(customer, rows);
  yield* monthFigures(customer, rows);
  yield* repeatFigures(rows);
}

const sum = (sums: CustomerRows["sums"], field: "amount" | "expiring") =>
  Number(sums.reduce((total, row) => total + row[field], 0n));

function* ledgerFigures(customer: Customer, { sums, totals }: CustomerRows): Figures {
  yield ["balance", "The balance", customer.balance, sum(sums, "amount")];
  yield ["expiring_credit", "The expiring credit", expiringTotal(customer), sum(sums, "expiring")];

  const lineOf = ({ month, route }: { month: string; route: string | null }) =>
    `${route} in ${month || "a month that has no totals"}`;
  const [charges, refunds] = ["charge", "refund"].map((wanted) =>
    groupBy(
      sums.filter(({ kind }) => kind === wanted),
      lineOf,
    ),
  );
  const kept = new Map(totals.map((row) => [lineOf(row), row]));
  for (const line of new Set([...(charges?.keys() ?? []), ...(refunds?.keys() ?? []), ...kept.keys()])) {
    const { charged = 0, covered = 0, refunded = 0 } = kept.get(line) ?? {};
    const [ofCharges, ofRefunds] = [charges?.get(line) ?? [], refunds?.get(line) ?? []];
    yield ["monthly_total", `The total charged for ${line}`, charged, Math.abs(sum(ofCharges, "amount"))];
    yield ["monthly_total", `What expiring credit paid for ${line}`, covered, Math.abs(sum(ofCharges, "expiring"))];
    yield ["monthly_total", `The total refunded for ${line}`, refunded, sum(ofRefunds, "amount")];
  }
}

function* reservationFigures(customer: Customer, { open }: CustomerRows): Figures {
  yield ["reserved_credit", "The reserved credit", customer.reserved, sumOf(open, ({ price }) => price)];

  const ended = open.filter(({ state }) => state !== "running" && state !== "held");
  const leaks = sumOf(ended, (row) => row.count - row.jobs);
  yield ["leak", "The number of ended operations that keep a reservation", leaks, 0];
  yield ["running", "The number of running operations", customer.running, sumOf(open, ({ counted }) => counted)];

  const held = ({ amount, count }: { amount: number; count: number }) => amount * count;
  const uses = open.flatMap(({ quotas, count }) => (quotas ?? []).map((use) => ({ ...use, count })));
  const byQuota = groupBy(uses, ({ name }) => name);
  for (const name of new Set([...Object.keys(customer.quotas), ...byQuota.keys()])) {
    const computed = sumOf(byQuota.get(name) ?? [], held);
    yield ["reserved_quota", `The reserved ${name} quota`, customer.quotas[name]?.reserved ?? 0, computed];
  }

  const shares = open.flatMap(({ shares, count }) => (shares ?? []).map((share) => ({ ...share, count })));
  const byGrant = groupBy(shares, ({ grantId }) => grantId);
  for (const { grantId, reserved } of customer.expiring ?? []) {
    yield ["expiring_credit", `The reserved part of ${grantId}`, reserved, sumOf(byGrant.get(grantId) ?? [], held)];
  }
}

function* monthFigures({ booksAt, spent, allowanceGranted }: Customer, { totals, entries }: CustomerRows): Figures {
  const month = monthOf(booksAt);
  const charged = sumOf(totals, (row) => (row.month === month ? row.charged : 0));
  yield ["month_count", `The spend of ${month}`, spent, charged];

  const { end } = monthSpan(month);
  const granted = sumOf(entries, ({ plan, expiresAt, amount }) => (plan !== null && expiresAt === end ? amount : 0));
  yield ["month_count", `The allowance granted in ${month}`, allowanceGranted, granted];
}

/** What may happen only once: a reference, a reversal, and the giving back of each unit of a charge. */
function* repeatFigures({ entries, charges }: CustomerRows): Figures {
  const onlyOnce = entries.flatMap(({ kind, amount, reference, grantId }) => {
    if (kind === "reversal") return `reversals of ${grantId}`;
    const calls = kind === "refund" ? "refunds" : amount > 0 ? "credits" : "debits";
    return reference === null ? [] : `${calls} under the reference "${reference}"`;
  });
  for (const [what, all] of groupBy(onlyOnce, (what) => what)) yield ["repeat", `The number of ${what}`, all.length, 1];

  const refunds = entries.filter(({ kind }) => kind === "refund");
  for (const [operationId, all] of groupBy(refunds, ({ operationId }) => operationId)) {
    const refunded = sumOf(all, ({ amount }) => amount);
    const atMost = Math.min(refunded, charges.get(operationId) ?? 0);
    yield ["repeat", `The total refunded of ${operationId}`, refunded, atMost];
  }
}
