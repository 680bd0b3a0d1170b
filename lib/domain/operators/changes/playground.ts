import { listCustomers } from "../../../../db/queries/customer-lists.ts";
import type { Queries } from "../../../../db/session.ts";
import { createCustomer, type NewCustomer } from "../../customers/customers.ts";
import { changed, refused } from "./change.ts";

/** Finds or makes the API's trial customer, and puts on record what is about to be sent as it. */
export async function beginTrialCall(q: Queries, { fresh, sent }: { fresh: NewCustomer; sent: object }) {
  const existing = async () => (await listCustomers(q, { api: fresh.api, trial: true, limit: 1 }))[0];
  const customer =
    (await existing()) ??
    (await createCustomer(q, fresh)) ??
    // Its external ID is taken: by another node just now, or by a paying customer, who must never be used.
    (await existing()) ??
    (await createCustomer(q, { ...fresh, externalId: null }));
  if (!customer) throw new Error("The trial customer could not be created");
  if (customer.disabled) return refused("forbidden", `The trial customer ${customer.id} is disabled. Enable it first.`);
  return changed({ customer_id: customer.id }, { target: customer.id, after: sent });
}
