import type { Queries } from "../../../db/session.ts";
import type { Customer, Operation } from "../../../db/tables/index.ts";
import type { QuotaChange } from "../../../db/tables/operations.ts";
import { charge } from "../billing/charges.ts";
import type { Stamp } from "../billing/ledger.ts";
import { changeActiveQuota, quotasUsed } from "../billing/quotas.ts";
import { release } from "../billing/reservations.ts";

/** What the work said that it used, where that is not what was reserved. */
export interface Used {
  charge: number | null;
  quotas: QuotaChange[];
}

/** Turns an operation's reservation into a charge and quota use, and returns the amount charged. */
export function chargeFor(q: Queries, customer: Customer, operation: Operation, used: Used, stamp: Stamp): number {
  const price = operation.reserved ?? 0;
  const amount = Math.min(used.charge ?? price, price);
  const quotas = quotasUsed(operation.reservedQuotas ?? [], used.quotas);
  if (price > 0) charge(q, customer, operation, amount, stamp.now);
  else release(q, customer, operation, stamp.now);
  for (const change of quotas) changeActiveQuota(q, customer, change, stamp.now);
  return amount;
}
