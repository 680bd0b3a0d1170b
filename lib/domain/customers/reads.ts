import * as customers from "../../../db/queries/customers.ts";
import { listPauses } from "../../../db/queries/pauses.ts";
import { databaseTime } from "../../../db/queries/settings.ts";
import type { Queries } from "../../../db/session.ts";
import { changedCustomers, currentRevision } from "./revisions.ts";

/** What every node asks several times a second. The plans' edits and the customers who changed come only with a revision that it has not seen. */
export async function pulse(q: Queries, { known }: { known: string | null }) {
  const revision = await currentRevision(q);
  const changed = revision === known ? [] : await changedCustomers(q, known, revision);
  return {
    revision,
    changed,
    edits: revision === known ? null : await customers.planEdits(q),
    pauses: revision === known ? null : await listPauses(q),
    time: await databaseTime(q),
  };
}

export { isClosedAccount } from "./retired.ts";

export const findByApiKey = (q: Queries, { api, hash }: { api: string; hash: string }) =>
  customers.customerByApiKey(q, api, hash);

export const findByExternalId = (q: Queries, { api, externalId }: { api: string; externalId: string }) =>
  customers.customerByExternalId(q, api, externalId);

export const getCustomer = (q: Queries, { customerId }: { customerId: string }) =>
  customers.peekCustomer(q, customerId);

export const getApiKey = (q: Queries, { id }: { id: string }) => customers.apiKeyById(q, id);

export const plansInUse = (q: Queries) => customers.plansInUse(q);
