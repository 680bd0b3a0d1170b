import { customerByExternalId, insertApiKey } from "../../../db/queries/customers.ts";
import type { Queries } from "../../../db/session.ts";
import type { Customer, Row } from "../../../db/tables/index.ts";
import { changePlan } from "../billing/catch-up.ts";
import type { PlansOfApis } from "../billing/terms.ts";
import { createCustomer, type NewCustomer } from "./customers.ts";
import { isClosedAccount } from "./retired.ts";
import { announceChange } from "./revisions.ts";

/** Answers once the store is open and can be written to. */
export const ping = () => true;

/**
 * Finds the customer whom `authenticate` named, creating it on first sight, and follows a change of its plan. Null if
 * the account is closed.
 */
export async function ensureCustomer(
  q: Queries,
  args: NewCustomer & { externalId: string; apis: PlansOfApis },
): Promise<Customer | null> {
  if (await isClosedAccount(q, args)) return null;
  const created = await createCustomer(q, args);
  if (created) return created;

  const found = await customerByExternalId(q, args.api, args.externalId);
  const customer = found && (await q.customers.get(found.id));
  if (!customer) throw new Error(`There is no customer ${args.externalId}`);
  if (args.namedPlan && args.namedPlan !== customer.namedPlan) {
    changePlan(q, customer, args.namedPlan, args.now, args.apis);
    q.customers.update(customer, { namedPlan: args.namedPlan });
    await announceChange(q, { customerId: customer.id });
  }
  return customer;
}

/** A new customer with its first API key. */
export async function enrol(q: Queries, args: { customer: NewCustomer; apiKey: Row<"apiKeys"> }) {
  const customer = await createCustomer(q, args.customer);
  if (customer) await insertApiKey(q, args.apiKey);
  return customer;
}
