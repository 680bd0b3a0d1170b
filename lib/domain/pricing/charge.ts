import type { Queries } from "../../../db/session.ts";
import type { Customer, Operation } from "../../../db/tables/index.ts";
import type { Metering, MeterTerms } from "../../../db/tables/metering.ts";
import type { QuotaChange } from "../../../db/tables/operations.ts";
import type { MeteredUse } from "../../base/meter/reading.ts";
import { type Decimal, splitDecimal, sumDecimals, toDecimal } from "../../base/util/decimal.ts";
import { dayOf } from "../../base/util/time.ts";
import { reportAttention } from "../attention/report.ts";
import type { EventType } from "../attention/types.ts";
import { charge } from "../billing/charges.ts";
import { changeActiveQuota, quotasUsed } from "../billing/quotas.ts";
import { release } from "../billing/reservations.ts";
import { inUnit, spendable } from "../billing/terms.ts";
import { counted, linesOf, totalOf } from "./meter-terms.ts";

/** What the work said that it used, where that is not what was reserved. */
export interface Used {
  /** It may have a fraction. */
  charge: number | null;
  /** Without it, a metered operation is charged its estimate. */
  metered?: MeteredUse;
  quotas: QuotaChange[];
}

interface Payer {
  customer: Customer;
  operation: Operation;
}

/** A cost this many times its reservation is more likely a backend's mistake than a customer's use. */
const IMPLAUSIBLE = 1000;

/** Turns an operation's reservation into a charge and quota use, and returns the amount charged. */
export function chargeFor(q: Queries, payer: Payer, used: Used, now: number): number {
  const { meter, reservedQuotas } = payer.operation;
  const metered = meter && (used.metered ?? { usage: meter.estimate, estimated: true });
  const quotas = quotasUsed(reservedQuotas ?? [], used.quotas);
  const amount = meter && metered ? chargeUse(q, payer, meter, metered, now) : chargePrice(q, payer, used.charge, now);
  for (const quota of quotas) {
    const change = metered && quota.counts ? { ...quota, amount: counted(metered.usage, quota.counts) } : quota;
    if (change.amount !== 0) changeActiveQuota(q, payer.customer, change, now);
  }
  return amount;
}

function chargePrice(q: Queries, payer: Payer, reported: number | null, now: number): number {
  const { customer, operation } = payer;
  const price = operation.reserved ?? operation.lapsedPrice ?? 0;
  const amount = Math.min(reported ?? price, price);
  if (reported !== null && reported > price) {
    const detail = `It reported ${reported}, and was charged its price of ${inUnit(customer, price)}.`;
    tell(q, payer, "charge.misreported", detail, now);
  }
  const isLate = operation.reserved === null && amount > 0;
  if (isLate || !Number.isInteger(amount)) return chargeCost(q, payer, toDecimal(amount), null, now);
  if (price > 0) charge(q, customer, operation, amount, now);
  else release(q, customer, operation, now);
  return amount;
}

function chargeUse(q: Queries, payer: Payer, terms: MeterTerms, { usage, estimated }: MeteredUse, now: number): number {
  const { per, label } = terms;
  const lines = linesOf(terms, usage);
  // With the rates that were fallen back on, so that the entry explains itself.
  const rates = { ...terms.rates };
  for (const { name, rate } of lines) rates[name] = rate;
  const amount = chargeCost(q, payer, totalOf(lines), { usage, rates, per, label, estimated }, now);

  const { customerId, route } = payer.operation;
  const day = dayOf(payer.customer.booksAt);
  for (const { name, quantity, cost } of lines) {
    q.meterTotals.insert({
      customerId,
      day,
      route,
      label: label ?? "",
      name,
      calls: 1,
      quantity: toDecimal(quantity),
      cost,
    });
  }
  return amount;
}

/** Charges the whole units of a cost and of the customer's carried fraction, and carries what is left. */
function chargeCost(q: Queries, payer: Payer, cost: Decimal, metering: Metering | null, now: number): number {
  const { customer, operation } = payer;
  const { reserved } = operation;
  const { whole, fraction } = splitDecimal(sumDecimals([customer.fraction, cost]));
  const amount = reserved === null ? 0 : Math.min(whole, reserved + spendable(customer));
  q.customers.update(customer, { fraction });
  charge(q, customer, operation, amount, now, { cost, metering, uncollected: whole - amount });

  if (amount < whole) {
    const detail = `It came to ${inUnit(customer, whole)}, of which ${inUnit(customer, amount)} could be charged.`;
    tell(q, payer, "charge.uncollected", detail, now);
  } else if (amount > IMPLAUSIBLE * (reserved ?? 0)) {
    const detail = `It was charged ${inUnit(customer, amount)}, where ${inUnit(customer, reserved ?? 0)} was reserved.`;
    tell(q, payer, "usage.large", detail, now);
  }
  return amount;
}

function tell(q: Queries, { operation }: Payer, type: EventType, detail: string, now: number): void {
  const { api, route, customerId, requestId } = operation;
  reportAttention(q, { type, api, subject: route, detail, customerId, requestId }, now);
}
