import { entriesAboutGrants, entriesByReference } from "../../../../db/queries/ledger.ts";
import { ledgerEntryById } from "../../../../db/queries/search.ts";
import type { Queries } from "../../../../db/session.ts";
import type { Customer } from "../../../../db/tables/index.ts";
import { MAX_BALANCE } from "../../../base/util/amounts.ts";
import { sumOf } from "../../../base/util/group.ts";
import { iso } from "../../../base/util/time.ts";
import { catchUp } from "../../billing/catch-up.ts";
import { lockCharge, refund } from "../../billing/charges.ts";
import { postedDocument } from "../../billing/document.ts";
import { expiringTotal } from "../../billing/expiring.ts";
import { debit, grant, reverse } from "../../billing/grants.ts";
import type { LedgerEntry } from "../../billing/ledger.ts";
import { inUnit, termsFor } from "../../billing/terms.ts";
import type { ApiTerms } from "../../customers/document.ts";
import { changed, missing, refused, refusedField, repeated } from "./change.ts";

/** They are listed on the customer's row, which each of its charges writes. */
const MAX_EXPIRING_GRANTS = 1000;

export interface Movement {
  id: string;
  note: string | null;
  apis: ApiTerms[];
  now: number;
}

type Referenced = Movement & { reference: string | null };

export async function grantCredit(q: Queries, args: Referenced & { amount: number; expiresAt: number | null }) {
  const { amount, expiresAt, note, reference, now } = args;
  const customer = await lockCustomer(q, args.id, args);
  if (!customer) return missing("customer", args.id);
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

async function lockCustomer(q: Queries, id: string, { apis, now }: Movement) {
  const customer = await q.customers.get(id);
  if (customer) catchUp(q, customer, now, termsFor(customer, apis));
  return customer;
}

/** Credits, debits and refunds each have references of their own, so a payment and its refund may share one. */
const entriesUnder = async (q: Queries, customer: Customer, reference: string | null) =>
  reference === null ? [] : entriesByReference(q, customer.id, reference);

const reused = ({ reference, id }: LedgerEntry, use: string) =>
  refused("idempotency_key_reused", `The reference "${reference}" was used in ${id}, for ${use}.`);

function repeatOf(customer: Customer, first: LedgerEntry, amount: number) {
  const firstAmount = Math.abs(first.amount);
  if (firstAmount === amount) return repeated(postedDocument(first));
  return reused(first, `an amount of ${inUnit(customer, firstAmount)}, not ${inUnit(customer, amount)}`);
}

function pastBound(customer: Customer, change: number) {
  const bound = inUnit(customer, Math.sign(change) * MAX_BALANCE);
  return refusedField("amount", `${inUnit(customer, Math.abs(change))} would take the balance past ${bound}`);
}

function posted(target: string, entry: LedgerEntry) {
  const document = postedDocument(entry);
  const { customer_id, id: entry_id, balance, amount, note, reference, expires_at, grant_id } = document;
  const before = { customer_id, balance: balance - amount };
  const after = { customer_id, balance, amount, note, entry_id, reference, expires_at, grant_id };
  return changed(document, { target, before, after });
}
