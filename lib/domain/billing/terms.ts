import type { Terms } from "../../../db/tables/customers.ts";
import type { Customer } from "../../../db/tables/index.ts";
import type { Api, Plan } from "../../base/config/api.ts";
import { formatAmount, MAX_BALANCE } from "../../base/util/amounts.ts";

export const termsOf = ({ unit }: Pick<Api, "unit">, name: string, plan: Plan): Terms => ({
  plan: name,
  unit,
  prepaid: plan.billing === "prepaid",
  allowance: plan.allowance ?? 0,
  spendLimit: plan.spendLimit ?? null,
  lowBalance: plan.lowBalance ?? null,
});

export type PlansOfApis = Pick<Api, "name" | "unit" | "plans">[];

/** The config's terms for a customer's plan. Undefined if that has left the config. */
export function termsFor(customer: Pick<Customer, "api" | "plan">, apis: PlansOfApis) {
  const api = apis.find(({ name }) => name === customer.api);
  const plan = api && Object.hasOwn(api.plans, customer.plan) ? api.plans[customer.plan] : undefined;
  return api && plan && termsOf(api, customer.plan, plan);
}

const sameUnit = (a: Terms["unit"], b: Terms["unit"]) =>
  a === "credits" || b === "credits" ? a === b : a.currency === b.currency && a.decimals === b.decimals;

export const sameTerms = (a: Terms, b: Terms) =>
  a.plan === b.plan &&
  sameUnit(a.unit, b.unit) &&
  a.prepaid === b.prepaid &&
  a.allowance === b.allowance &&
  a.spendLimit === b.spendLimit &&
  a.lowBalance === b.lowBalance;

export const inUnit = ({ terms }: Customer, amount: number) => formatAmount(amount, terms?.unit ?? "credits");

/** The customer's own, or else its plan's. */
export const spendLimitOf = ({ overrides, terms }: Customer) => overrides.spend_limit ?? terms?.spendLimit ?? null;

/** Credit that nobody has reserved. A postpaid customer may also go into debt, down to the bound on all balances. */
export const creditLeft = ({ balance, reserved, terms }: Customer) =>
  balance - reserved + (terms?.prepaid === false ? MAX_BALANCE : 0);

/** With no limit of its own, a month's charges still stop at the bound, which keeps their sums exact. */
export const spendCeiling = (customer: Customer) => spendLimitOf(customer) ?? MAX_BALANCE;

export const spendLeft = (customer: Customer) => spendCeiling(customer) - customer.spent - customer.reserved;

/** How much more a customer may spend, from credit and spend limit that nobody has reserved. Call `catchUp` first. */
export const spendable = (customer: Customer) => Math.max(0, Math.min(creditLeft(customer), spendLeft(customer)));
