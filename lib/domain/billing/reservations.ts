import type { Queries } from "../../../db/session.ts";
import type { Customer, Operation } from "../../../db/tables/index.ts";
import type { QuotaChange } from "../../../db/tables/operations.ts";
import { MAX_AMOUNT } from "../../base/util/amounts.ts";
import { expire, releaseExpiring, reserveExpiring } from "./expiring.ts";
import { advance } from "./ledger.ts";
import { changeReservedQuota, quotaUsage } from "./quotas.ts";
import { creditLeft, spendCeiling, spendLeft } from "./terms.ts";

/** What an operation needs set aside before it runs. */
export interface Demand {
  price: number;
  quotas: (QuotaChange & { limit: number })[];
}

export type CreditShortfall =
  | { reason: "insufficient_credits"; price: number; available: number }
  | { reason: "spend_limit_reached"; price: number; limit: number; spent: number; reserved: number }
  | { reason: "price_too_high"; price: number };

export type Shortfall =
  | CreditShortfall
  | { reason: "quota_exceeded"; name: string; limit: number; active: number; reserved: number; requested: number };

export type Reservation = Pick<Operation, "reserved" | "reservedQuotas" | "reservedCredit">;

function findCreditShortfall(customer: Customer, price: number): CreditShortfall | null {
  if (price > MAX_AMOUNT) return { reason: "price_too_high", price };
  const available = creditLeft(customer);
  if (price > available) return { reason: "insufficient_credits", price, available };
  if (price <= spendLeft(customer)) return null;
  const { spent, reserved } = customer;
  return { reason: "spend_limit_reached", price, limit: spendCeiling(customer), spent, reserved };
}

/** For a demand with a price, call `catchUp` first. */
export function findShortfall(customer: Customer, { price, quotas }: Demand, now: number): Shortfall | null {
  const ofCredit = price > 0 && findCreditShortfall(customer, price);
  if (ofCredit) return ofCredit;
  for (const quota of quotas) {
    const { name, limit, amount } = quota;
    const { active, reserved } = quotaUsage(customer, quota, now);
    if (amount > 0 && active + reserved + amount > limit) {
      return { reason: "quota_exceeded", name, limit, active, reserved, requested: amount };
    }
  }
  return null;
}

/** Sets aside a demand that has no shortfall. The caller writes the result to its operation. */
export function reserve(q: Queries, customer: Customer, { price, quotas }: Demand, now: number): Reservation {
  if (price > 0) q.customers.update(customer, { reserved: customer.reserved + price });
  for (const quota of quotas) changeReservedQuota(q, customer, quota, quota.amount, now);
  return {
    reserved: price,
    reservedQuotas: quotas.length > 0 ? quotas : null,
    reservedCredit: reserveExpiring(q, customer, price),
  };
}

/** Every reservation ends here, once: raising the fence makes the attempt that held it stale. */
export function unreserve(q: Queries, customer: Customer, operation: Operation, now: number): void {
  const { reserved, reservedQuotas, reservedCredit, fence } = operation;
  if (reserved === null) return;
  if (reserved > 0) q.customers.update(customer, { reserved: customer.reserved - reserved });
  if (reservedCredit) releaseExpiring(q, customer, reservedCredit);
  for (const quota of reservedQuotas ?? []) changeReservedQuota(q, customer, quota, -quota.amount, now);
  q.operations.update(operation, { reserved: null, reservedQuotas: null, reservedCredit: null, fence: fence + 1 });
}

/** Ends a reservation with no charge. Credit that outlasted its date for it expires now. */
export function release(q: Queries, customer: Customer, operation: Operation, now: number): void {
  const holdsExpiring = operation.reservedCredit !== null;
  if (holdsExpiring) {
    // What was free at its date goes first, so that each of the two expiries bears its own time.
    expire(q, customer, now);
    advance(q, customer, now);
  }
  unreserve(q, customer, operation, now);
  if (holdsExpiring) expire(q, customer, now);
}
