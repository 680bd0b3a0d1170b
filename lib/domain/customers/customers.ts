import { insertCustomer } from "../../../db/queries/customers.ts";
import type { Queries } from "../../../db/session.ts";
import type { Terms } from "../../../db/tables/customers.ts";
import type { Customer } from "../../../db/tables/index.ts";
import type { Api } from "../../base/config/api.ts";
import { sha256 } from "../../base/util/hash.ts";
import { newId, newSecret } from "../../base/util/ids.ts";
import { catchUp } from "../billing/catch-up.ts";
import { grant } from "../billing/grants.ts";
import { termsFor } from "../billing/terms.ts";
import type { ApiKey, ApiKeyTerms } from "./api-keys.ts";

type Details = Pick<Customer, "externalId" | "email" | "metadata" | "plan" | "namedPlan" | "trial">;

export interface NewCustomer extends Details, Pick<Customer, "id" | "api" | "name"> {
  now: number;
  terms?: Terms;
  /** The plan's starting balance. */
  grant: number;
}

/** An external ID is unique within its API, so nodes that start together make one trial customer between them. */
export const TRIAL = { name: "Trial customer", externalId: "oncegate-trial", trial: true };

/** Makes the ID for `createCustomer`. The plan is the API's first unless one is given. */
export function newCustomer(
  api: Pick<Api, "name" | "unit" | "plans">,
  given: Pick<NewCustomer, "name"> & Partial<Details>,
  now: number,
): NewCustomer {
  const { name, externalId = null, email = null, metadata = null, namedPlan = null, trial = false } = given;
  const plan = given.plan ?? namedPlan ?? Object.keys(api.plans)[0] ?? "";
  const row = { id: newId("cus", now), api: api.name, name, externalId, email, metadata, plan, namedPlan, trial };
  return { ...row, terms: termsFor(row, [api]), grant: api.plans[plan]?.grant ?? 0, now };
}

/** Undefined if the API has a customer with that external ID already. */
export async function createCustomer(q: Queries, args: NewCustomer): Promise<Customer | undefined> {
  const { id, api, name, externalId, email, metadata, plan, namedPlan, trial, now } = args;
  const blank = { disabled: false, balance: 0, reserved: 0, quotas: {}, overrides: { pools: {}, quotas: {} } };
  const books = {
    booksAt: now,
    spent: 0,
    fraction: "0",
    running: 0,
    queuedBytes: 0,
    failedBytes: 0,
    allowanceGranted: 0,
    entries: 0,
    expiring: null,
    terms: null,
  };
  const inserted = await insertCustomer(q, {
    id,
    api,
    name,
    externalId,
    email,
    metadata,
    plan,
    namedPlan,
    trial,
    ...blank,
    ...books,
    endpointCount: 0,
    erasedAt: null,
    displacedUntil: null,
    createdAt: now,
  });
  const customer = inserted ? await q.customers.get(id) : undefined;
  if (!customer) return undefined;
  if (args.grant > 0)
    grant(q, customer, { amount: args.grant, plan, note: `Starting balance of the ${plan} plan` }, now);
  catchUp(q, customer, now, args.terms);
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
