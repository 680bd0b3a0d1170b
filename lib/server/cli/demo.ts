import type { Command } from "commander";
import { type AddressFlags, withAddressFlags } from "./flags.ts";

export function addDemo(program: Command): void {
  withAddressFlags(program.command("demo"))
    .description("serve the examples under live traffic from a throwaway folder, and link to the dashboard")
    // Imported late, so that no other command loads the examples.
    .action(async (flags: AddressFlags) => (await import("../demo/demo.ts")).runDemo(flags));
}
