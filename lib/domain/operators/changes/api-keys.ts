import * as queries from "../../../../db/queries/customers.ts";
import type { Queries } from "../../../../db/session.ts";
import type { Row } from "../../../../db/tables/index.ts";
import { apiKeyDocument } from "../../customers/document.ts";
import { changed, missing, refused } from "./change.ts";

export async function createApiKey(q: Queries, { apiKey }: { apiKey: Row<"apiKeys"> }) {
  if (!(await queries.insertApiKey(q, apiKey))) {
    return refused("invalid_state", `${apiKey.api} has, or once had, an API key with this secret.`);
  }
  const after = { customer_id: apiKey.customerId, hint: apiKey.hint };
  return changed(apiKeyDocument(apiKey), { target: apiKey.id, after });
}

export async function revokeApiKey(q: Queries, { id, now }: { id: string; now: number }) {
  const apiKey = await queries.apiKeyById(q, id);
  if (!apiKey) return missing("API key", id);
  if (apiKey.revokedAt !== null) return changed(apiKeyDocument(apiKey), null);
  await queries.revokeApiKey(q, id, now);
  const owner = { customer_id: apiKey.customerId, hint: apiKey.hint };
  return changed(apiKeyDocument({ ...apiKey, revokedAt: now }), {
    target: id,
    before: { ...owner, revoked: false },
    after: { ...owner, revoked: true },
    affectsCallers: { customerId: apiKey.customerId },
  });
}
