import type { Queries } from "../../../db/session.ts";
import type { QuotaUsage } from "../../../db/tables/customers.ts";
import type { Customer } from "../../../db/tables/index.ts";
import type { QuotaChange } from "../../../db/tables/operations.ts";
import { monthOf } from "../../base/util/time.ts";

type Quota = Pick<QuotaChange, "name" | "monthly">;

/** A quota's usage as of now. No job runs when a month ends, so usage of an earlier month is reset here. */
export function quotaUsage({ quotas }: Pick<Customer, "quotas">, { name, monthly }: Quota, now: number): QuotaUsage {
  const month = monthOf(now);
  const stored = Object.hasOwn(quotas, name) ? quotas[name] : undefined;
  if (!stored) return { active: 0, reserved: 0, month, peak: 0 };
  // A node whose clock is a moment behind must not go back to the month before.
  if (stored.month >= month) return stored;
  const active = monthly ? 0 : stored.active;
  return { active, reserved: stored.reserved, month, peak: active };
}

function save(q: Queries, customer: Customer, name: string, usage: QuotaUsage): void {
  q.customers.update(customer, { quotas: { ...customer.quotas, [name]: usage } });
}

export function changeReservedQuota(q: Queries, customer: Customer, quota: Quota, by: number, now: number): void {
  const usage = quotaUsage(customer, quota, now);
  save(q, customer, quota.name, { ...usage, reserved: usage.reserved + by });
}

function saveWithPeak(q: Queries, customer: Customer, { name, monthly }: Quota, usage: QuotaUsage): void {
  const { active, month, peak } = usage;
  save(q, customer, name, usage);
  q.quotaPeaks.insert({ customerId: customer.id, quota: name, month, peak, carried: monthly ? 0 : active });
}

/** Never takes `active` below zero, and keeps the month's peak. */
export function changeActiveQuota(q: Queries, customer: Customer, change: QuotaChange, now: number): void {
  const usage = quotaUsage(customer, change, now);
  const active = Math.max(0, usage.active + change.amount);
  saveWithPeak(q, customer, change, { ...usage, active, peak: Math.max(usage.peak, active) });
}

/** An operator's word on what is in use. It lowers the month's peak only if it gives one. */
export function correctQuota(
  q: Queries,
  customer: Customer,
  to: Quota & { active: number; peak?: number },
  now: number,
) {
  const usage = quotaUsage(customer, to, now);
  saveWithPeak(q, customer, to, { ...usage, active: to.active, peak: to.peak ?? Math.max(usage.peak, to.active) });
}

/** What a success uses: all that it reserved, unless it reported less. It can never use more. */
export function quotasUsed(reserved: QuotaChange[], reported: QuotaChange[]): QuotaChange[] {
  const reservedOf = (name: string) => reserved.find((quota) => quota.name === name)?.amount ?? 0;
  return [
    ...reserved.filter(({ name }) => !reported.some((quota) => quota.name === name)),
    ...reported.map((quota) => ({ ...quota, amount: Math.min(quota.amount, reservedOf(quota.name)) })),
  ].filter(({ amount, counts }) => amount !== 0 || counts);
}
