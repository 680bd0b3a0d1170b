import type { Queries } from "../../../db/session.ts";
import type { Customer, Operation } from "../../../db/tables/index.ts";
import type { QuotaChange } from "../../../db/tables/operations.ts";
import { changeReservedQuota, quotaUsage } from "./quotas.ts";

/** What an operation needs set aside before it runs. */
export interface Demand {
  price: number;
  prepaid: boolean;
  quotas: (QuotaChange & { limit: number })[];
}

export type Shortfall =
  | { reason: "insufficient_credits"; price: number; available: number }
  | { reason: "quota_exceeded"; name: string; limit: number; active: number; reserved: number; requested: number };

export type Reservation = Pick<Operation, "reserved" | "reservedQuotas">;

export function findShortfall(customer: Customer, { price, prepaid, quotas }: Demand, now: number): Shortfall | null {
  const available = customer.balance - customer.reserved;
  if (prepaid && price > 0 && price > available) return { reason: "insufficient_credits", price, available };
  for (const quota of quotas) {
    const { name, limit, amount } = quota;
    const { active, reserved } = quotaUsage(customer, quota, now);
    if (active + reserved + amount > limit) {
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
    reservedQuotas: quotas.length > 0 ? quotas.map(({ name, amount, monthly }) => ({ name, amount, monthly })) : null,
  };
}

/** Every reservation ends here, once: raising the fence makes the attempt that held it stale. */
export function release(q: Queries, customer: Customer, operation: Operation, now: number): void {
  if (operation.reserved === null) return;
  if (operation.reserved > 0) q.customers.update(customer, { reserved: customer.reserved - operation.reserved });
  for (const quota of operation.reservedQuotas ?? []) changeReservedQuota(q, customer, quota, -quota.amount, now);
  q.operations.update(operation, { reserved: null, reservedQuotas: null, fence: operation.fence + 1 });
}
