import { entriesOfOperation } from "../../../db/queries/ledger.ts";
import type { Queries } from "../../../db/session.ts";
import type { Customer, Operation } from "../../../db/tables/index.ts";
import { sumOf } from "../../base/util/group.ts";
import { monthOf } from "../../base/util/time.ts";
import { catchUp } from "./catch-up.ts";
import { expire, spendExpiring } from "./expiring.ts";
import type { Remarks } from "./grants.ts";
import { advance, type EntryDetails, type LedgerEntry, minus, type NewEntry, post } from "./ledger.ts";
import { unreserve } from "./reservations.ts";

/**
 * Ends an operation's reservation with a charge. A charge of nothing still counts as a call on the statement, but makes
 * no entry unless there are `details` to keep.
 */
export function charge(
  q: Queries,
  customer: Customer,
  operation: Operation,
  amount: number,
  now: number,
  details?: EntryDetails,
): void {
  const { id: operationId, customerId, requestId, route, key, fingerprint } = operation;
  catchUp(q, customer, now);
  advance(q, customer, now);
  unreserve(q, customer, operation, now);
  const covered = spendExpiring(q, customer, amount);
  if (amount > 0 || details) {
    const entry: NewEntry = {
      kind: "charge",
      amount: minus(amount),
      expiring: minus(covered),
      operationId,
      requestId,
      route,
      key,
      fingerprint,
    };
    post(q, customer, Object.assign(entry, details), now);
  }
  q.customers.update(customer, { spent: customer.spent + amount });
  const month = monthOf(customer.booksAt);
  q.monthlyTotals.insert({ month, customerId, route, calls: 1, charged: amount, refunded: 0, covered });
  // Credit that outlasted its date for this reservation goes now, as far as the charge did not take it.
  expire(q, customer, now);
}

export interface Refundable {
  customer: Customer;
  charge: LedgerEntry;
  /** What has not been refunded yet. */
  left: number;
}

/** Undefined for an operation that was not charged. It needs only the ledger, so it outlives the operation. */
export async function lockCharge(q: Queries, operationId: string): Promise<Refundable | undefined> {
  const { charge } = await entriesOfOperation(q, operationId);
  const customer = charge && (await q.customers.get(charge.customerId));
  if (!charge || !customer) return undefined;
  // Asked again under the customer's lock: another node may have refunded it meanwhile.
  const { refunds } = await entriesOfOperation(q, operationId);
  return { customer, charge, left: minus(charge.amount) - sumOf(refunds, ({ amount }) => amount) };
}

/** Gives back some of what is left of a charge, as ordinary credit. The month's spend stays as it is. */
export function refund(q: Queries, of: Refundable, amount: number, remarks: Remarks, now: number): LedgerEntry {
  const { customer } = of;
  const { customerId, operationId, requestId, route, key, fingerprint } = of.charge;
  catchUp(q, customer, now);
  const operation = { operationId, requestId, route, key, fingerprint };
  const entry = post(q, customer, { kind: "refund", amount, ...operation, ...remarks }, now);
  const totals = { calls: 0, charged: 0, refunded: amount, covered: 0 };
  q.monthlyTotals.insert({ month: monthOf(entry.createdAt), customerId, route: route ?? "", ...totals });
  return entry;
}

export async function refundInFull(q: Queries, operationId: string, note: string, now: number): Promise<void> {
  const refundable = await lockCharge(q, operationId);
  if (refundable?.left) refund(q, refundable, refundable.left, { note }, now);
}
