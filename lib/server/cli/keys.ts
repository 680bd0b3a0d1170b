import { type Command, Option } from "commander";
import { z } from "zod";
import { SetupError } from "../../base/config/resolve.ts";
import { text } from "../../base/fields.ts";
import { newApiKey, newCustomer } from "../../domain/customers/customers.ts";
import { plansOf } from "../../domain/customers/document.ts";
import { noSuch } from "../../domain/operators/changes/names.ts";
import { findApi } from "../../ops/find.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { describeLocation } from "../../store/location.ts";
import { type StoreFlags, withConfigFlags, withRuntime } from "./flags.ts";
import type { ConfigFlags } from "./load-config.ts";
import { checkFlags, commitAs, explainRefusal } from "./operate.ts";

const ownerSchema = z.object({ api: text, customer: text, name: text, plan: text, externalId: text }).partial();
type Owner = z.output<typeof ownerSchema>;

export function addKeys(program: Command): void {
  withConfigFlags(program.command("keys").description("manage customers' API keys").command("create"))
    .description("create an API key, also while a server runs; only the secret goes to standard output")
    .addOption(
      new Option("--customer <id>", "for this customer, by its ID or external ID").conflicts([
        "name",
        "plan",
        "externalId",
      ]),
    )
    .option("--name <name>", "for a new customer with this name")
    .option("--api <name>", "the customer's API (default: the only one)")
    .option("--plan <name>", "the new customer's plan (default: the API's first)")
    .option("--external-id <id>", "your own ID for the new customer")
    .action(async (flags: ConfigFlags & StoreFlags) => {
      const owner = checkFlags(ownerSchema, flags);
      await withRuntime(flags, async (runtime) => {
        const customer = owner.customer ? await find(runtime, owner.customer, owner.api) : await create(runtime, owner);
        const { row: apiKey, secret } = newApiKey(customer, runtime.clock.now());
        await commitAs(runtime, "api_key.create")("createApiKey", { apiKey });
        console.error(
          `Created ${apiKey.id} for ${customer.name} (${customer.id}), in ${describeLocation(runtime.location)}.`,
        );
        console.error("Its secret is shown only this once:");
        console.log(secret);
      }).catch(explainRefusal);
    });
}

async function find(runtime: Runtime, id: string, api: string | undefined) {
  const { read } = runtime.store;
  const customer =
    (await read.getCustomer({ customerId: id })) ??
    (await read.findByExternalId({ api: findApi(runtime, api).name, externalId: id }));
  if (!customer) throw new SetupError(`There is no customer ${id}. To create one, give --name instead.`);
  return customer;
}

function create(runtime: Runtime, { name, plan, externalId, ...owner }: Owner) {
  if (!name) throw new SetupError("Say whose API key it is: --customer for one that exists, or --name for a new one.");
  const api = findApi(runtime, owner.api);
  if (plan && !Object.hasOwn(api.plans, plan)) throw new SetupError(`${noSuch("plan", plan, api.plans)}.`);
  const customer = newCustomer(api, { name, plan, externalId }, runtime.clock.now());
  return commitAs(runtime, "customer.create")("createCustomer", { customer, apis: plansOf([api]) });
}
