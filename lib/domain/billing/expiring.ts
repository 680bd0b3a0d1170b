// What is left of each grant that expires is listed on its customer's row, soonest first, so that reserving and
// spending it takes no query. The rest of a balance is ordinary credit, or debt.
import type { ExpiringCredit } from "../../../db/tables/customers.ts";
import type { Customer } from "../../../db/tables/index.ts";
import type { CreditShare } from "../../../db/tables/operations.ts";
import { sumOf } from "../../base/util/group.ts";
import { type Books, minus, post } from "./ledger.ts";

export const expiringTotal = ({ expiring }: Pick<Customer, "expiring">) =>
  sumOf(expiring ?? [], ({ amount }) => amount);

function save(q: Books, customer: Customer, credits: ExpiringCredit[]): void {
  const left = credits.filter(({ amount }) => amount > 0);
  q.customers.update(customer, { expiring: left.length > 0 ? left : null });
}

/** Applies each share to its grant. One whose grant has been reversed meanwhile applies to nothing. */
function change(q: Books, customer: Customer, shares: CreditShare[], field: "amount" | "reserved", sign: 1 | -1): void {
  const changed = (customer.expiring ?? []).map((credit) => {
    const share = shares.find(({ grantId }) => grantId === credit.grantId);
    return share ? { ...credit, [field]: credit[field] + sign * share.amount } : credit;
  });
  save(q, customer, changed);
}

/** As much of an amount as unreserved expiring credit covers, taken from what expires soonest. Null if none does. */
function sharesOf({ expiring }: Customer, amount: number): CreditShare[] | null {
  if (!expiring) return null;
  const shares: CreditShare[] = [];
  let wanted = amount;
  for (const credit of expiring) {
    const share = Math.min(wanted, credit.amount - credit.reserved);
    if (share > 0) shares.push({ grantId: credit.grantId, amount: share });
    wanted -= share;
  }
  return shares.length > 0 ? shares : null;
}

export function addExpiring(q: Books, customer: Customer, credit: ExpiringCredit): void {
  const bySoonest = [...(customer.expiring ?? []), credit].sort((a, b) => a.expiresAt - b.expiresAt);
  save(q, customer, bySoonest);
}

/** Takes all that is left of a grant off the list, reserved or not, and returns how much that was. */
export function removeExpiring(q: Books, customer: Customer, grantId: string): number {
  const amount = customer.expiring?.find((credit) => credit.grantId === grantId)?.amount ?? 0;
  if (amount > 0) change(q, customer, [{ grantId, amount }], "amount", -1);
  return amount;
}

/** The operation keeps the shares, so that only the credit that it reserved outlasts its date for it. */
export function reserveExpiring(q: Books, customer: Customer, amount: number): CreditShare[] | null {
  const shares = sharesOf(customer, amount);
  if (shares) change(q, customer, shares, "reserved", 1);
  return shares;
}

export const releaseExpiring = (q: Books, customer: Customer, shares: CreditShare[]) =>
  change(q, customer, shares, "reserved", -1);

/** Returns how much of the amount expiring credit paid. The caller posts the entry. */
export function spendExpiring(q: Books, customer: Customer, amount: number): number {
  const shares = sharesOf(customer, amount);
  if (!shares) return 0;
  change(q, customer, shares, "amount", -1);
  return sumOf(shares, (share) => share.amount);
}

/**
 * Takes the credit whose date has passed, except what is reserved. Nothing runs at that date, so the entry is written
 * late but bears it, unless the books have moved on since, as they have for credit that a reservation has just freed.
 */
export function expire(q: Books, customer: Customer, now: number): void {
  if (!customer.expiring) return;
  for (const { grantId, expiresAt, amount, reserved } of customer.expiring) {
    if (expiresAt > Math.max(now, customer.booksAt)) return;
    const free = amount - reserved;
    if (free === 0) continue;
    change(q, customer, [{ grantId, amount: free }], "amount", -1);
    post(q, customer, { kind: "expiry", amount: minus(free), expiring: minus(free), expiresAt, grantId }, expiresAt);
  }
}
