import { entriesAboutGrants } from "../../../../db/queries/ledger.ts";
import { ledgerEntryById } from "../../../../db/queries/search.ts";
import type { Queries } from "../../../../db/session.ts";
import { MAX_BALANCE } from "../../../base/util/amounts.ts";
import { sumOf } from "../../../base/util/group.ts";
import { iso } from "../../../base/util/time.ts";
import { catchUp } from "../../billing/catch-up.ts";
import { lockCharge, refund } from "../../billing/charges.ts";
import { expiringTotal } from "../../billing/expiring.ts";
import { debit, grant, reverse } from "../../billing/grants.ts";
import { inUnit, termsFor } from "../../billing/terms.ts";
import { erased, missing, refused, refusedField } from "./change.ts";
import {
  entriesUnder,
  lockCustomer,
  type Movement,
  pastBound,
  posted,
  type Referenced,
  repeatOf,
  reused,
} from "./movement.ts";

/** They are listed on the customer's row, which each of its charges writes. */
const MAX_EXPIRING_GRANTS = 1000;

export async function grantCredit(q: Queries, args: Referenced & { amount: number; expiresAt: number | null }) {
  const { amount, expiresAt, note, reference, now } = args;
  const customer = await lockCustomer(q, args.id, args);
  if (!customer) return missing("customer", args.id);
  if (customer.erasedAt !== null) return erased(customer.id);
  const first = (await entriesUnder(q, customer, reference)).find(({ kind, amount }) => kind === "grant" && amount > 0);
  if (first) return repeatOf(customer, first, amount);

  if (expiresAt !== null && expiresAt <= Math.max(now, customer.booksAt)) {
    return refusedField("expires_at", `${iso(expiresAt)} has passed already`);
  }
  if (expiresAt !== null && (customer.expiring?.length ?? 0) >= MAX_EXPIRING_GRANTS) {
    return refusedField("expires_at", `A customer can hold at most ${MAX_EXPIRING_GRANTS} grants that expire`);
  }
  if (Math.max(customer.balance, expiringTotal(customer)) + amount > MAX_BALANCE) return pastBound(customer, amount);
  return posted(customer.id, grant(q, customer, { amount, expiresAt, note, reference }, now));
}

/** Takes only what is neither spent nor reserved. */
export async function takeBackCredit(q: Queries, args: Referenced & { amount: number }) {
  const { amount, note, reference, now } = args;
  const customer = await lockCustomer(q, args.id, args);
  if (!customer) return missing("customer", args.id);
  if (customer.erasedAt !== null) return erased(customer.id);
  const first = (await entriesUnder(q, customer, reference)).find(({ amount }) => amount < 0);
  if (first) return repeatOf(customer, first, amount);

  const available = Math.max(0, customer.balance - customer.reserved);
  if (amount > available) {
    const [has, asked] = [inUnit(customer, available), inUnit(customer, amount)];
    return refusedField("amount", `Only ${has} is available to take back, not ${asked}`);
  }
  return posted(customer.id, debit(q, customer, amount, { note, reference }, now));
}

/** With no `amount`, all that is left of the charge. */
export async function refundCharge(q: Queries, args: Referenced & { amount?: number }) {
  const { id, note, reference, now } = args;
  const refundable = await lockCharge(q, id);
  if (!refundable && !(await q.operations.get(id))) return missing("charge for the operation", id);
  if (!refundable?.charge.amount)
    return refused("invalid_state", `${id} was not charged, so there is nothing to refund.`);

  const { customer, left } = refundable;
  if (customer.erasedAt !== null) return erased(customer.id);
  catchUp(q, customer, now, termsFor(customer, args.apis));
  const first = (await entriesUnder(q, customer, reference)).find(({ kind }) => kind === "refund");
  if (first && first.operationId !== id) return reused(first, `a refund of ${first.operationId}`);
  if (first) return repeatOf(customer, first, args.amount ?? first.amount);

  const { amount = left } = args;
  if (left === 0) return refused("invalid_state", `The charge of ${id} has been refunded already.`);
  if (amount > left) {
    const [has, asked] = [inUnit(customer, left), inUnit(customer, amount)];
    return refusedField("amount", `Only ${has} of the charge is left to refund, not ${asked}`);
  }
  if (customer.balance + amount > MAX_BALANCE) return pastBound(customer, amount);
  return posted(id, refund(q, refundable, amount, { note, reference }, now));
}

/** Undoes a grant, less what of it has expired, even if that leaves a prepaid customer in debt. */
export async function reverseGrant(q: Queries, args: Movement) {
  const { id, note, now } = args;
  const entry = await ledgerEntryById(q, id);
  const customer = entry && (await lockCustomer(q, entry.customerId, args));
  if (!entry || !customer) return missing("ledger entry", id);
  if (customer.erasedAt !== null) return erased(customer.id);
  if (entry.kind !== "grant" || entry.amount <= 0) {
    const what = entry.kind === "grant" ? "credit that was taken back" : `an entry of kind ${entry.kind}`;
    return refused("invalid_state", `Only a grant can be reversed, and ${id} is ${what}.`);
  }
  const takings = await entriesAboutGrants(q, customer.id, [id]);
  const reversal = takings.find(({ kind }) => kind === "reversal");
  if (reversal) return refused("invalid_state", `The grant ${id} has been reversed already, by ${reversal.id}.`);

  const amount = entry.amount + sumOf(takings, (expiry) => expiry.amount);
  if (customer.balance - customer.reserved - amount < -MAX_BALANCE) return pastBound(customer, -amount);
  return posted(customer.id, reverse(q, customer, entry, { amount, note }, now));
}
