import { insertCustomer } from "../../../db/queries/customers.ts";
import type { Queries } from "../../../db/session.ts";
import type { Customer } from "../../../db/tables/index.ts";
import type { Api } from "../../base/config/api.ts";
import { sha256 } from "../../base/util/hash.ts";
import { newId, newSecret } from "../../base/util/ids.ts";
import { grant, type Stamp } from "../billing/ledger.ts";
import type { ApiKey, ApiKeyTerms } from "./api-keys.ts";

export interface NewCustomer
  extends Stamp,
    Pick<Customer, "id" | "api" | "name" | "externalId" | "plan" | "namedPlan" | "trial"> {
  /** The plan's starting balance. */
  grant: number;
}

/** An external ID is unique within its API, so nodes that start together make one trial customer between them. */
export const TRIAL = { name: "Trial customer", externalId: "oncegate-trial", trial: true };

/** Mints the IDs for `createCustomer`. The plan is the API's first unless one is given. */
export function newCustomer(
  api: Pick<Api, "name" | "plans">,
  given: Pick<NewCustomer, "name"> & Partial<Pick<NewCustomer, "externalId" | "plan" | "namedPlan" | "trial">>,
  now: number,
): NewCustomer {
  const { name, externalId = null, namedPlan = null, trial = false } = given;
  const plan = given.plan ?? namedPlan ?? Object.keys(api.plans)[0] ?? "";
  const ids = { id: newId("cus", now), ledgerId: newId("led", now) };
  return { ...ids, api: api.name, name, externalId, plan, namedPlan, trial, grant: api.plans[plan]?.grant ?? 0, now };
}

/** Undefined if the API has a customer with that external ID already. */
export async function createCustomer(q: Queries, args: NewCustomer): Promise<Customer | undefined> {
  const { id, api, name, externalId, plan, namedPlan, trial, now } = args;
  const blank = { disabled: false, balance: 0, reserved: 0, quotas: {}, overrides: { pools: {}, quotas: {} } };
  const inserted = await insertCustomer(q, {
    id,
    api,
    name,
    externalId,
    plan,
    namedPlan,
    trial,
    ...blank,
    webhookEndpoints: 0,
    createdAt: now,
  });
  const customer = inserted ? await q.customers.get(id) : undefined;
  if (customer && args.grant > 0) grant(q, customer, args.grant, `Starting balance of the ${plan} plan`, args);
  return customer;
}

/** The secret is for showing once. Only the row, which has its hash, is stored. */
export function newApiKey(
  customer: Pick<Customer, "id" | "api">,
  now: number,
  secret = newSecret("og"),
  { name = null, expiresAt = null, scopes = null }: Partial<ApiKeyTerms> = {},
) {
  const row: ApiKey = {
    id: newId("key", now),
    api: customer.api,
    customerId: customer.id,
    hash: sha256(secret),
    hint: secret.length >= 16 ? secret.slice(-4) : "",
    createdAt: now,
    lastUsedAt: null,
    revokedAt: null,
    name,
    expiresAt,
    scopes,
    rolledFrom: null,
    rolledTo: null,
  };
  return { row, secret };
}
