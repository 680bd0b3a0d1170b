import * as sessions from "../../../../db/queries/portal-sessions.ts";
import type { Queries } from "../../../../db/session.ts";
import { iso } from "../../../base/util/time.ts";
import { DEAD_PORTAL_LINK, portalActor } from "../../customers/portal-sessions.ts";
import { changed, missing, refused } from "./change.ts";

export async function createPortalLink(q: Queries, { link }: { link: sessions.PortalSession }) {
  const { id, customerId, user, expiresAt } = link;
  const customer = await q.customers.get(customerId);
  if (!customer) return missing("customer", customerId);
  if (customer.disabled) return refused("invalid_state", "This customer is disabled, so it cannot use the portal.");
  await sessions.insertPortalSession(q, link);
  return changed({ id, customer_id: customerId, expires_at: iso(expiresAt) }, { target: customerId, after: { user } });
}

export async function redeemPortalLink(q: Queries, args: { linkId: string; session: sessions.PortalSession }) {
  const { linkId, session } = args;
  // Disabling a customer deletes its links and sessions under this lock, so none can be made in between.
  const customer = await q.customers.get(session.customerId);
  if (!customer || !(await sessions.deletePortalSession(q, linkId))) return refused("unauthorized", DEAD_PORTAL_LINK);
  await sessions.insertPortalSession(q, session);
  return changed(null, { target: customer.id, actor: portalActor(customer, session) });
}

export async function endPortalSession(q: Queries, { id }: { id: string }) {
  await sessions.deletePortalSession(q, id);
  return changed(null, null);
}

export async function endPortalSessions(q: Queries, { customerId }: { customerId: string }) {
  if (!(await q.customers.get(customerId))) return missing("customer", customerId);
  await sessions.deletePortalSessionsOf(q, customerId);
  return changed({ customer_id: customerId }, { target: customerId });
}
