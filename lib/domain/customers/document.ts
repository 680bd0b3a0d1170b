import { z } from "zod";
import type { Customer } from "../../../db/tables/index.ts";
import type { Api } from "../../base/config/api.ts";
import { amount, timestamp } from "../../base/fields.ts";
import { iso, SECOND } from "../../base/util/time.ts";
import { quotaUsage } from "../billing/quotas.ts";
import { mapValues, type PlanEdit, planInForce } from "./caller.ts";

export const poolOverride = z.strictObject({ limit: amount, burst: amount.min(1).nullable() }).partial();

export const customerSchema = z.object({
  id: z.string(),
  api: z.string(),
  name: z.string(),
  external_id: z.string().nullable(),
  plan: z.string(),
  billing: z.enum(["prepaid", "postpaid"]),
  disabled: z.boolean(),
  trial: z.boolean(),
  balance: z.int().describe("Includes what is reserved."),
  reserved: z.int(),
  pools: z.record(z.string(), z.object({ limit: z.int(), burst: z.int().nullable(), window_seconds: z.int() })),
  quotas: z.record(
    z.string(),
    z.object({ limit: z.int(), active: z.int(), reserved: z.int(), peak: z.int(), per: z.literal("month").nullable() }),
  ),
  overrides: z
    .object({ pools: z.record(z.string(), poolOverride), quotas: z.record(z.string(), z.object({ limit: z.int() })) })
    .describe("The limits that are this customer's own, and not its plan's."),
  created_at: timestamp,
});

/** As much of an API as can cross to the store's thread. */
export type ApiPlans = Pick<Api, "name" | "plans">;

export const plansOf = (apis: ApiPlans[]): ApiPlans[] => apis.map(({ name, plans }) => ({ name, plans }));

/** A customer with its limits in force. One whose API has left the config has none. */
export function customerDocument(customer: Customer, apis: ApiPlans[], edits: PlanEdit[], now: number) {
  const api = apis.find(({ name }) => name === customer.api);
  const plan = api && planInForce(api, customer.plan, edits, customer.overrides);
  return {
    id: customer.id,
    api: customer.api,
    name: customer.name,
    external_id: customer.externalId,
    plan: customer.plan,
    billing: plan?.billing ?? "prepaid",
    disabled: customer.disabled,
    trial: customer.trial,
    balance: customer.balance,
    reserved: customer.reserved,
    pools: mapValues(plan?.pools ?? {}, ({ limit, burst, windowMs }) => ({
      limit,
      burst,
      window_seconds: windowMs / SECOND,
    })),
    quotas: mapValues(plan?.quotas ?? {}, ({ limit, monthly }, name) => {
      const { active, reserved, peak } = quotaUsage(customer, { name, monthly }, now);
      return { limit, active, reserved, peak, per: monthly ? ("month" as const) : null };
    }),
    overrides: customer.overrides,
    created_at: iso(customer.createdAt),
  };
}
