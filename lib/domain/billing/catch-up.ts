// No job runs when a month ends or a grant expires. A customer's books catch up when it is next charged or changed, so
// a month's turn costs nothing for customers who are idle.
import type { Terms } from "../../../db/tables/customers.ts";
import type { Customer } from "../../../db/tables/index.ts";
import { monthOf, monthSpan, startOfMonth } from "../../base/util/time.ts";
import { expire } from "./expiring.ts";
import { grant } from "./grants.ts";
import { advance, type Books } from "./ledger.ts";
import { type PlansOfApis, sameTerms, termsFor } from "./terms.ts";

/**
 * Writes what time alone has done to a customer's credit: expiries, a new month, and its allowance. `terms` are the
 * config's for its plan. They are passed over if they are another plan's, as from a node that has not heard of a change.
 */
export function catchUp(q: Books, customer: Customer, now: number, terms?: Terms): void {
  if (terms && (!customer.terms || (terms.plan === customer.plan && !sameTerms(terms, customer.terms)))) {
    q.customers.update(customer, { terms });
  }
  expire(q, customer, now);
  if (customer.booksAt < startOfMonth(now)) advance(q, customer, now);

  if (!customer.terms || customer.terms.allowance <= customer.allowanceGranted) return;
  const { plan, allowance } = customer.terms;
  const expiresAt = monthSpan(monthOf(customer.booksAt)).end;
  grant(q, customer, { amount: allowance - customer.allowanceGranted, expiresAt, plan }, now);
  q.customers.update(customer, { allowanceGranted: allowance });
}

/** The old plan's allowance is granted first, so that the result does not depend on when the books last caught up. */
export function changePlan(q: Books, customer: Customer, plan: string, now: number, apis: PlansOfApis): void {
  catchUp(q, customer, now, termsFor(customer, apis));
  q.customers.update(customer, { plan });
  catchUp(q, customer, now, termsFor(customer, apis));
}

const NO_WRITES: Books = { ledger: { insert() {} }, customers: { update: Object.assign } };

/** A copy of a customer as `catchUp` would leave it, for showing it without a write. */
export function caughtUp(customer: Customer, now: number, terms?: Terms): Customer {
  const copy = { ...customer };
  catchUp(NO_WRITES, copy, now, terms);
  return copy;
}
