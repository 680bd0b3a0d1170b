import { z } from "zod";
import type { Customer } from "../../../db/tables/index.ts";
import type { Api } from "../../base/config/api.ts";
import { amount, timestamp } from "../../base/fields.ts";
import { iso, isoOrNull, SECOND } from "../../base/util/time.ts";
import { caughtUp } from "../billing/catch-up.ts";
import { quotaUsage } from "../billing/quotas.ts";
import { spendLimitOf, termsFor } from "../billing/terms.ts";
import { mapValues, type PlanEdit, planInForce } from "./caller.ts";

export const poolOverride = z.strictObject({ limit: amount, burst: amount.min(1).nullable() }).partial();

const counts = z.array(z.string()).optional().describe("The metered quantities that it counts.");

export const customerSchema = z.object({
  id: z.string(),
  api: z.string(),
  name: z.string(),
  external_id: z.string().nullable(),
  email: z.string().nullable(),
  metadata: z.record(z.string(), z.unknown()),
  plan: z.string(),
  billing: z.enum(["prepaid", "postpaid"]),
  disabled: z.boolean(),
  trial: z.boolean(),
  balance: z.int().describe("Includes what is reserved."),
  reserved: z.int(),
  expiring: z
    .array(z.object({ amount: z.int(), expires_at: timestamp }))
    .describe("The part of the balance that expires, soonest first. Reserved credit stays past its date."),
  allowance: z.int().describe("The credit that its plan gives each UTC month."),
  spent: z.int().describe("This UTC month's charges."),
  spend_limit: z.int().nullable().describe("The most that `spent` and `reserved` may come to."),
  low_balance: z.int().nullable().describe("A charge that takes the balance below this sends `balance.low`."),
  pools: z.record(z.string(), z.object({ limit: z.int(), burst: z.int().nullable(), window_seconds: z.int(), counts })),
  quotas: z.record(
    z.string(),
    z.object({
      limit: z.int(),
      active: z.int(),
      reserved: z.int(),
      peak: z.int(),
      per: z.literal("month").nullable(),
      counts,
    }),
  ),
  concurrency: z.int().nullable().describe("The most operations that it may have running, jobs aside."),
  overrides: z
    .object({
      pools: z.record(z.string(), poolOverride),
      quotas: z.record(z.string(), z.object({ limit: z.int() })),
      spend_limit: z.int().optional(),
    })
    .describe("The limits that are this customer's own, and not its plan's."),
  created_at: timestamp,
  erased_at: timestamp.nullable(),
});

/** As much of an API as can cross to the store's thread. */
export type ApiPlans = Pick<Api, "name" | "plans">;
/** With the unit, for a change that concerns money. */
export type ApiTerms = ApiPlans & Pick<Api, "unit">;

export const plansOf = (apis: ApiTerms[]): ApiTerms[] => apis.map(({ name, unit, plans }) => ({ name, unit, plans }));

/** A customer with its credit as of now and its limits in force. One whose API has left the config has none. */
export function customerDocument(stored: Customer, apis: ApiTerms[], edits: PlanEdit[], now: number) {
  const customer = caughtUp(stored, now, termsFor(stored, apis));
  const api = apis.find(({ name }) => name === customer.api);
  const plan = api && planInForce(api, customer.plan, edits, customer.overrides);
  return {
    id: customer.id,
    api: customer.api,
    name: customer.name,
    external_id: customer.externalId,
    email: customer.email,
    metadata: customer.metadata ?? {},
    plan: customer.plan,
    billing: plan?.billing ?? "prepaid",
    disabled: customer.disabled,
    trial: customer.trial,
    balance: customer.balance,
    reserved: customer.reserved,
    expiring: (customer.expiring ?? []).map(({ amount, expiresAt }) => ({ amount, expires_at: iso(expiresAt) })),
    allowance: plan?.allowance ?? 0,
    spent: customer.spent,
    spend_limit: spendLimitOf(customer),
    low_balance: plan?.lowBalance ?? null,
    pools: mapValues(plan?.pools ?? {}, ({ limit, burst, windowMs, counts }) => ({
      limit,
      burst,
      window_seconds: windowMs / SECOND,
      ...(counts && { counts }),
    })),
    quotas: mapValues(plan?.quotas ?? {}, ({ limit, monthly, counts }, name) => {
      const { active, reserved, peak } = quotaUsage(customer, { name, monthly }, now);
      return { limit, active, reserved, peak, per: monthly ? ("month" as const) : null, ...(counts && { counts }) };
    }),
    concurrency: plan?.concurrency ?? null,
    overrides: customer.overrides,
    created_at: iso(customer.createdAt),
    erased_at: isoOrNull(customer.erasedAt),
  };
}
