// What the changes that move credit share.
import { entriesByReference } from "../../../../db/queries/ledger.ts";
import type { Queries } from "../../../../db/session.ts";
import type { Customer } from "../../../../db/tables/index.ts";
import { MAX_BALANCE } from "../../../base/util/amounts.ts";
import { catchUp } from "../../billing/catch-up.ts";
import { postedDocument } from "../../billing/document.ts";
import type { LedgerEntry } from "../../billing/ledger.ts";
import { inUnit, termsFor } from "../../billing/terms.ts";
import type { ApiTerms } from "../../customers/document.ts";
import { changed, refused, refusedField, repeated } from "./change.ts";

export interface Movement {
  id: string;
  note: string | null;
  apis: ApiTerms[];
  now: number;
}

export type Referenced = Movement & { reference: string | null };

export async function lockCustomer(q: Queries, id: string, { apis, now }: Movement) {
  const customer = await q.customers.get(id);
  if (customer) catchUp(q, customer, now, termsFor(customer, apis));
  return customer;
}

/** Credits, debits and refunds each have references of their own, so a payment and its refund may share one. */
export const entriesUnder = async (q: Queries, customer: Customer, reference: string | null) =>
  reference === null ? [] : entriesByReference(q, customer.id, reference);

export const reused = ({ reference, id }: LedgerEntry, use: string) =>
  refused("idempotency_key_reused", `The reference "${reference}" was used in ${id}, for ${use}.`);

export function repeatOf(customer: Customer, first: LedgerEntry, amount: number) {
  const firstAmount = Math.abs(first.amount);
  if (firstAmount === amount) return repeated(postedDocument(first));
  return reused(first, `an amount of ${inUnit(customer, firstAmount)}, not ${inUnit(customer, amount)}`);
}

export function pastBound(customer: Customer, change: number) {
  const bound = inUnit(customer, Math.sign(change) * MAX_BALANCE);
  return refusedField("amount", `${inUnit(customer, Math.abs(change))} would take the balance past ${bound}`);
}

export function posted(target: string, entry: LedgerEntry) {
  const document = postedDocument(entry);
  const { customer_id, id: entry_id, balance, amount, note, reference, expires_at, grant_id } = document;
  const before = { customer_id, balance: balance - amount };
  const after = { customer_id, balance, amount, note, entry_id, reference, expires_at, grant_id };
  return changed(document, { target, before, after });
}
