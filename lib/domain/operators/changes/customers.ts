import { customerByExternalId, planEdits } from "../../../../db/queries/customers.ts";
import { deletePortalSessionsOf } from "../../../../db/queries/portal-sessions.ts";
import type { Queries } from "../../../../db/session.ts";
import type { Overrides } from "../../../../db/tables/customers.ts";
import { catchUp, changePlan } from "../../billing/catch-up.ts";
import { correctQuota, quotaUsage } from "../../billing/quotas.ts";
import { termsFor } from "../../billing/terms.ts";
import * as customers from "../../customers/customers.ts";
import { type ApiTerms, customerDocument } from "../../customers/document.ts";
import { retireExternalId } from "../../customers/retired.ts";
import { followCustomer } from "../../jobs/waiting.ts";
import { changed, erased, missing, refused, refusedField } from "./change.ts";
import { noSuch, ownMember } from "./names.ts";

const externalIdTaken = (api: string, externalId: string | null) =>
  refused("invalid_state", `${api} has a customer with the external_id ${externalId} already.`);

export async function createCustomer(q: Queries, args: { customer: customers.NewCustomer; apis: ApiTerms[] }) {
  const { api, externalId, now } = args.customer;
  const customer = await customers.createCustomer(q, args.customer);
  if (!customer) return externalIdTaken(api, externalId);
  const { name, plan, balance } = customer;
  const after = { api, name, external_id: externalId, plan, balance };
  return changed(customerDocument(customer, args.apis, await planEdits(q), now), { target: customer.id, after });
}

export interface CustomerPatch {
  name?: string;
  external_id?: string | null;
  email?: string | null;
  metadata?: Record<string, unknown> | null;
  plan?: string;
  spend_limit?: number | null;
  disabled?: boolean;
  pools?: Record<string, Overrides["pools"][string] | null>;
  quotas?: Record<string, { limit?: number | null; active?: number; peak?: number } | null>;
}

export async function updateCustomer(
  q: Queries,
  { id, patch, apis, now }: { id: string; patch: CustomerPatch; apis: ApiTerms[]; now: number },
) {
  const customer = await q.customers.get(id);
  if (!customer) return missing("customer", id);
  if (customer.erasedAt !== null) return erased(id);
  const { name = customer.name, plan: planName = customer.plan, disabled = customer.disabled } = patch;
  const plans = apis.find((api) => api.name === customer.api)?.plans ?? {};
  const plan = ownMember(plans, planName);
  if (!plan && patch.plan) return refusedField("plan", noSuch("plan", planName, plans));
  for (const kind of ["pools", "quotas"] as const) {
    const known = plan?.[kind] ?? {};
    // An override that an earlier plan left behind can still be removed.
    const [stray] = Object.entries(patch[kind] ?? {}).find(([name, to]) => to && !Object.hasOwn(known, name)) ?? [];
    if (stray !== undefined) return refusedField(`${kind}.${stray}`, noSuch(kind.slice(0, -1), stray, known));
  }
  const { external_id: externalId = customer.externalId, email = customer.email, metadata = customer.metadata } = patch;
  const holder = patch.external_id && (await customerByExternalId(q, customer.api, patch.external_id));
  if (holder && holder.id !== id) return externalIdTaken(customer.api, externalId);
  const corrections = Object.entries(plan?.quotas ?? {}).flatMap(([name, { monthly }]) => {
    const { active, peak } = ownMember(patch.quotas ?? {}, name) ?? {};
    if (active === undefined && peak === undefined) return [];
    return { name, monthly, peak, active: active ?? quotaUsage(customer, { name, monthly }, now).active };
  });
  const tooLow = corrections.find(({ active, peak = active }) => peak < active);
  if (tooLow) return refusedField(`quotas.${tooLow.name}.peak`, `Must be at least the ${tooLow.active} in use`);

  catchUp(q, customer, now, termsFor(customer, apis));
  const edits = await planEdits(q);
  const before = customerDocument(customer, apis, edits, now);
  if (customer.externalId !== null && customer.externalId !== externalId) {
    await retireExternalId(q, customer.api, customer.externalId);
  }
  const overrides = overridden(customer.overrides, patch);
  q.customers.update(customer, { name, externalId, email, metadata, disabled, overrides });
  changePlan(q, customer, planName, now, apis);
  for (const correction of corrections) correctQuota(q, customer, correction, now);
  if (disabled !== before.disabled) await followCustomer(q, id, disabled, now);
  // Deleted, so that enabling the customer again does not bring them back.
  if (patch.disabled) await deletePortalSessionsOf(q, id);
  const after = customerDocument(customer, apis, edits, now);

  const touched = (document: typeof after) =>
    Object.fromEntries(Object.keys(patch).map((field) => [field, document[field as keyof CustomerPatch]]));
  return changed(after, {
    target: id,
    before: touched(before),
    after: touched(after),
    affectsCallers: { customerId: id },
  });
}

function overridden(current: Overrides, patch: CustomerPatch): Overrides {
  const { pools, quotas } = structuredClone(current);
  for (const [name, pool] of Object.entries(patch.pools ?? {})) {
    if (pool === null) delete pools[name];
    else if (Object.keys(pool).length > 0) pools[name] = { ...pools[name], ...pool };
  }
  for (const [name, quota] of Object.entries(patch.quotas ?? {})) {
    if (quota === null || quota.limit === null) delete quotas[name];
    else if (quota.limit !== undefined) quotas[name] = { limit: quota.limit };
  }
  const { spend_limit = current.spend_limit } = patch;
  return typeof spend_limit === "number" ? { pools, quotas, spend_limit } : { pools, quotas };
}
