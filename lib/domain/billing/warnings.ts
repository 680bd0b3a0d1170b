import type { Queries } from "../../../db/session.ts";
import type { Customer } from "../../../db/tables/index.ts";
import type { QuotaChange } from "../../../db/tables/operations.ts";
import type { AccountEvent } from "../../../db/vocabulary.ts";
import { monthOf } from "../../base/util/time.ts";
import { queueAlert } from "../attention/report.ts";
import { publish } from "../webhooks/events.ts";
import { quotaUsage } from "./quotas.ts";
import { inUnit, spendLimitOf } from "./terms.ts";

/** A customer's figures just before a success commits. */
export type Standing = Pick<Customer, "balance" | "spent" | "quotas">;

export const standingOf = ({ balance, spent, quotas }: Customer): Standing => ({ balance, spent, quotas });

interface Warning {
  type: AccountEvent;
  /** Follows the customer's name. */
  text: string;
  data: Record<string, unknown>;
}

/** From 80% of a limit on. In whole numbers, which cannot round. */
const isNear = (used: number, limit: number) => used * 5 >= limit * 4;
const cameNear = (before: number, after: number, limit: number) => !isNear(before, limit) && isNear(after, limit);

/** The lines that a success has just crossed. Each warns once, since the next success starts on its far side. */
export function findWarnings(before: Standing, customer: Customer, quotas: QuotaChange[] | null, now: number) {
  const { balance, spent, terms } = customer;
  const warnings: Warning[] = [];

  const low = terms?.lowBalance ?? null;
  if (low !== null && before.balance >= low && balance < low) {
    const text = `has a balance of ${inUnit(customer, balance)}, which is below ${inUnit(customer, low)}.`;
    warnings.push({ type: "balance.low", text, data: { balance, low_balance: low } });
  }
  const limit = spendLimitOf(customer);
  if (limit !== null && cameNear(before.spent, spent, limit)) {
    const text = `has spent ${inUnit(customer, spent)} of its monthly limit of ${inUnit(customer, limit)}.`;
    const data = { kind: "spend", quota: null, month: monthOf(customer.booksAt), used: spent, limit };
    warnings.push({ type: "limit.near", text, data });
  }
  for (const quota of quotas ?? []) {
    if (!quota.monthly || quota.limit === undefined) continue;
    const { active, month } = quotaUsage(customer, quota, now);
    if (!cameNear(quotaUsage(before, quota, now).active, active, quota.limit)) continue;
    const text = `has used ${active} of its monthly ${quota.name} quota of ${quota.limit}.`;
    const data = { kind: "quota", quota: quota.name, month, used: active, limit: quota.limit };
    warnings.push({ type: "limit.near", text, data });
  }
  return warnings;
}

/** Tells the customer's endpoints and the operators' alerts, in the transaction of the success. */
export async function warn(q: Queries, customer: Customer, warnings: Warning[], operationId: string, now: number) {
  const { id: customerId, api, externalId, name } = customer;
  for (const [i, { type, text, ...warning }] of warnings.entries()) {
    const data = { api, customer_id: customerId, external_id: externalId, ...warning.data };
    queueAlert(q, { type, text: `${name} (${api}) ${text}`, data, customerId }, now);
    await publish(q, customer, { type, seed: `${operationId} ${i}`, json: () => JSON.stringify(data) }, now);
  }
}
