import { entriesOfOperation } from "../../../db/queries/ledger.ts";
import type { Queries } from "../../../db/session.ts";
import type { Customer, Operation, Row } from "../../../db/tables/index.ts";
import { monthOf } from "../../base/util/time.ts";

export type LedgerEntry = Row<"ledger">;

/** The ID and the time of the entry that a command may write. */
export interface Stamp {
  ledgerId: string;
  now: number;
}

/** The only place where a balance changes, so that it always equals the sum of its ledger. */
function post(q: Queries, customer: Customer, entry: LedgerEntry): LedgerEntry {
  q.ledger.insert(entry);
  q.customers.update(customer, { balance: customer.balance + entry.amount });
  return entry;
}

export function grant(q: Queries, customer: Customer, amount: number, note: string | null, stamp: Stamp): LedgerEntry {
  return post(q, customer, {
    id: stamp.ledgerId,
    customerId: customer.id,
    kind: "grant",
    amount,
    operationId: null,
    requestId: null,
    route: null,
    key: null,
    fingerprint: null,
    note,
    createdAt: stamp.now,
  });
}

/** A charge of nothing still counts as a call on the statement, but makes no entry. */
export function charge(q: Queries, customer: Customer, operation: Operation, amount: number, stamp: Stamp): void {
  const { id: operationId, customerId, requestId, route, key, fingerprint } = operation;
  q.monthlyTotals.insert({ month: monthOf(stamp.now), customerId, route, calls: 1, charged: amount, refunded: 0 });
  if (amount === 0) return;
  post(q, customer, {
    id: stamp.ledgerId,
    customerId,
    kind: "charge",
    amount: -amount,
    operationId,
    requestId,
    route,
    key,
    fingerprint,
    note: null,
    createdAt: stamp.now,
  });
}

/** Gives an operation's charge back, at most once. It needs only the ledger, so it outlives the operation. */
export async function refund(
  q: Queries,
  operationId: string,
  note: string | null,
  stamp: Stamp,
): Promise<LedgerEntry | "not_charged" | "already_refunded"> {
  const { charge } = await entriesOfOperation(q, operationId);
  const customer = charge && (await q.customers.get(charge.customerId));
  if (!charge || !customer) return "not_charged";
  // Asked again under the customer's lock: another node may have refunded it meanwhile.
  if ((await entriesOfOperation(q, operationId)).refund) return "already_refunded";

  const amount = -charge.amount;
  const totals = { calls: 0, charged: 0, refunded: amount };
  q.monthlyTotals.insert({ month: monthOf(stamp.now), customerId: customer.id, route: charge.route ?? "", ...totals });
  return post(q, customer, { ...charge, id: stamp.ledgerId, kind: "refund", amount, note, createdAt: stamp.now });
}
