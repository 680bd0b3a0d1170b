import type { Queries } from "../../../../db/session.ts";
import { ledgerDocument } from "../../billing/document.ts";
import { grant, refund, type Stamp } from "../../billing/ledger.ts";
import { changed, missing, refused, refusedField } from "./change.ts";

/** Leaves room for refunds below the largest whole number that JavaScript holds exactly. */
const MAX_BALANCE = 1e15;

/** A negative amount takes credit back, but only what is neither spent nor reserved. */
export async function grantCredit(q: Queries, args: Stamp & { id: string; amount: number; note: string | null }) {
  const { id, amount, note } = args;
  const customer = await q.customers.get(id);
  if (!customer) return missing("customer", id);
  const { balance, reserved } = customer;
  if (amount < 0 && balance - reserved + amount < 0) {
    return refusedField("amount", `Only ${Math.max(0, balance - reserved)} is available to take back`);
  }
  if (balance + amount > MAX_BALANCE) return refusedField("amount", `A balance cannot pass ${MAX_BALANCE}`);

  const entry = grant(q, customer, amount, note, args);
  const after = { balance: customer.balance, amount, note };
  return changed({ ...ledgerDocument(entry), balance: customer.balance }, { target: id, before: { balance }, after });
}

export async function refundCharge(q: Queries, args: Stamp & { id: string; note: string | null }) {
  const { id, note } = args;
  const entry = await refund(q, id, note, args);
  if (entry === "already_refunded") return refused("invalid_state", `The charge of ${id} has been refunded already.`);
  if (entry === "not_charged") {
    return (await q.operations.get(id))
      ? refused("invalid_state", `${id} was not charged, so there is nothing to refund.`)
      : missing("charge for the operation", id);
  }

  const { customerId, amount } = entry;
  const balance = (await q.customers.get(customerId))?.balance ?? 0;
  const before = { customer_id: customerId, balance: balance - amount };
  const after = { customer_id: customerId, balance, amount, note };
  return changed({ ...ledgerDocument(entry), balance }, { target: id, before, after });
}
