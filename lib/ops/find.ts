import { Problem } from "../base/contracts/problem.ts";
import { noSuch } from "../domain/operators/changes/names.ts";
import type { HostedApi, Runtime } from "../runtime/runtime.ts";
import { invalid } from "./input.ts";

export const notFound = (what: string, id: string) => new Problem("not_found", `There is no ${what} ${id}.`);

export async function findCustomer({ store }: Runtime, customerId: string) {
  const customer = await store.read.getCustomer({ customerId });
  if (!customer) throw notFound("customer", customerId);
  return customer;
}

/** The API that an `api` field names. Where there is only one, the field may be left out. */
export function findApi({ config: { apis } }: Runtime, name: string | undefined): HostedApi {
  const api = apis.find((api) => (name === undefined ? apis.length === 1 : api.name === name));
  if (api) return api;
  const known = Object.fromEntries(apis.map((api) => [api.name, api]));
  throw invalid("api", name ? noSuch("API", name, known) : `Required. Choose from: ${Object.keys(known).join(", ")}`);
}
