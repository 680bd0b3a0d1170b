import type { Queries } from "../../../db/session.ts";
import type { Terms } from "../../../db/tables/customers.ts";
import { catchUp } from "./catch-up.ts";

/** Writes the expiries and the allowance that a customer's ledger lacks, before someone reads it. */
export async function catchUpBooks(q: Queries, args: { customerId: string; terms?: Terms; now: number }) {
  const customer = await q.customers.get(args.customerId);
  if (customer) catchUp(q, customer, args.now, args.terms);
}
