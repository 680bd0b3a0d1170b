import type { PortalSession } from "../../../db/queries/portal-sessions.ts";
import type { Customer } from "../../../db/tables/index.ts";
import { sha256 } from "../../base/util/hash.ts";
import { newId, newSecret } from "../../base/util/ids.ts";
import { HOUR, MINUTE } from "../../base/util/time.ts";

const KINDS = {
  link: { id: "lnk", secret: "oglink", ttlMs: 15 * MINUTE },
  session: { id: "ses", secret: "ogses", ttlMs: 12 * HOUR },
};

export const DEAD_PORTAL_LINK = "This link has been used, or has expired. A link works once, within 15 minutes.";

/** The secret is for handing out once. Only the row, which has its hash, is stored. */
export function newPortalSession(
  kind: PortalSession["kind"],
  { customerId, user }: Pick<PortalSession, "customerId" | "user">,
  now: number,
) {
  const { id, secret: prefix, ttlMs } = KINDS[kind];
  const secret = newSecret(prefix);
  const row: PortalSession = {
    id: newId(id, now),
    kind,
    hash: sha256(secret),
    customerId,
    user,
    expiresAt: now + ttlMs,
  };
  return { row, secret, ttlMs };
}

/** Who a change that is made in the portal is by, in the audit log. */
export const portalActor = ({ id, name }: Customer, { user }: PortalSession) =>
  ({ id, name: user ? `${user} (${name})` : name, role: "customer" }) as const;
