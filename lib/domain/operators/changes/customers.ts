import { planEdits } from "../../../../db/queries/customers.ts";
import { deletePortalSessionsOf } from "../../../../db/queries/portal-sessions.ts";
import type { Queries } from "../../../../db/session.ts";
import type { Overrides } from "../../../../db/tables/customers.ts";
import { changeActiveQuota, quotaUsage } from "../../billing/quotas.ts";
import * as customers from "../../customers/customers.ts";
import { type ApiPlans, customerDocument } from "../../customers/document.ts";
import { followCustomer } from "../../jobs/waiting.ts";
import { changed, missing, refused, refusedField } from "./change.ts";
import { noSuch, ownMember } from "./names.ts";

export async function createCustomer(q: Queries, args: { customer: customers.NewCustomer; apis: ApiPlans[] }) {
  const { api, externalId, now } = args.customer;
  const customer = await customers.createCustomer(q, args.customer);
  if (!customer) return refused("invalid_state", `${api} has a customer with the external_id ${externalId} already.`);
  const { name, plan, balance } = customer;
  const after = { api, name, external_id: externalId, plan, balance };
  return changed(customerDocument(customer, args.apis, await planEdits(q), now), { target: customer.id, after });
}

export interface CustomerPatch {
  name?: string;
  plan?: string;
  disabled?: boolean;
  pools?: Record<string, Overrides["pools"][string] | null>;
  quotas?: Record<string, { limit?: number | null; active?: number } | null>;
}

export async function updateCustomer(
  q: Queries,
  { id, patch, apis, now }: { id: string; patch: CustomerPatch; apis: ApiPlans[]; now: number },
) {
  const customer = await q.customers.get(id);
  if (!customer) return missing("customer", id);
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

  const edits = await planEdits(q);
  const before = customerDocument(customer, apis, edits, now);
  q.customers.update(customer, { name, plan: planName, disabled, overrides: overridden(customer.overrides, patch) });
  for (const [name, { monthly }] of Object.entries(plan?.quotas ?? {})) {
    const active = ownMember(patch.quotas ?? {}, name)?.active;
    if (active === undefined) continue;
    const amount = active - quotaUsage(customer, { name, monthly }, now).active;
    changeActiveQuota(q, customer, { name, monthly, amount }, now);
  }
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
  return { pools, quotas };
}
