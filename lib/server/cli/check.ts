import type { Command } from "commander";
import type { Location } from "../../../db/connection.ts";
import { SetupError } from "../../base/config/resolve.ts";
import { openLocated } from "../start.ts";
import { existingStore, type StoreFlags, withStoreFlags } from "./flags.ts";

export function addCheck(program: Command): void {
  withStoreFlags(program.command("check"))
    .description("recompute balances and reservations from their rows; exit with 1 if any is wrong")
    .action((flags: StoreFlags) => checkStore(existingStore(flags)));
}

export async function checkStore(location: Location): Promise<void> {
  const store = await openLocated(location);
  const { ok, customers, problems } = await store.report.checkBooks().finally(store.close);
  const lines = problems.map(({ customer_id, message }) => `  ${customer_id}: ${message}`);
  if (!ok) throw new SetupError(`The books do not add up:\n${lines.join("\n")}`);
  console.log(`The books add up, for ${customers.toLocaleString("en")} ${customers === 1 ? "customer" : "customers"}.`);
}
