import type { Customer } from "../../db/tables/index.ts";
import { caughtUp } from "../domain/billing/catch-up.ts";
import { termsFor } from "../domain/billing/terms.ts";
import type { Runtime } from "./runtime.ts";

/** Before a customer's ledger is read: writes the expiries and the allowance that it lacks, if it lacks any. */
export async function catchUpLedger(runtime: Pick<Runtime, "store" | "config" | "clock">, customer: Customer) {
  const now = runtime.clock.now();
  const terms = termsFor(customer, runtime.config.apis);
  if (caughtUp(customer, now, terms).entries === customer.entries) return;
  await runtime.store.write.catchUpBooks({ customerId: customer.id, terms, now });
}
