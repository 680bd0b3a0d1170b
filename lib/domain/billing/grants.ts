import type { Customer } from "../../../db/tables/index.ts";
import { addExpiring, removeExpiring, spendExpiring } from "./expiring.ts";
import { type Books, type LedgerEntry, minus, post } from "./ledger.ts";

/** What whoever moves credit may say about it. */
export type Remarks = Partial<Pick<LedgerEntry, "note" | "reference">>;

export type NewGrant = Remarks & Pick<LedgerEntry, "amount"> & Partial<Pick<LedgerEntry, "expiresAt" | "plan">>;

export function grant(q: Books, customer: Customer, given: NewGrant, now: number): LedgerEntry {
  const { amount, expiresAt } = given;
  const entry = post(q, customer, { kind: "grant", ...given, expiring: expiresAt ? amount : 0 }, now);
  if (expiresAt) addExpiring(q, customer, { grantId: entry.id, expiresAt, amount, reserved: 0 });
  return entry;
}

/** Takes back credit that is available. Like a charge, it takes what expires soonest first. */
export function debit(q: Books, customer: Customer, amount: number, remarks: Remarks, now: number): LedgerEntry {
  const expiring = minus(spendExpiring(q, customer, amount));
  return post(q, customer, { kind: "grant", amount: minus(amount), expiring, ...remarks }, now);
}

/** Takes back `amount` of a grant: what is left of it if it expires, and the rest from ordinary credit or as debt. */
export function reverse(
  q: Books,
  customer: Customer,
  { id: grantId, expiresAt }: LedgerEntry,
  { amount, note }: Pick<LedgerEntry, "amount" | "note">,
  now: number,
): LedgerEntry {
  const expiring = minus(removeExpiring(q, customer, grantId));
  return post(q, customer, { kind: "reversal", amount: minus(amount), expiring, expiresAt, grantId, note }, now);
}
