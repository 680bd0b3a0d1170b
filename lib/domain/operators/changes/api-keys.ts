import * as apiKeys from "../../../../db/queries/api-keys.ts";
import { apiKeyById, insertApiKey } from "../../../../db/queries/customers.ts";
import type { Queries } from "../../../../db/session.ts";
import { isoOrNull } from "../../../base/util/time.ts";
import { type ApiKey, type ApiKeyTerms, apiKeyDocument, statusOfApiKey } from "../../customers/api-keys.ts";
import { changed, erased, missing, refused } from "./change.ts";

/** How many rolls back an API key can still poll the jobs of. */
const REMEMBERED_ROLLS = 100;

const audited = ({ customerId, hint, name, scopes, expiresAt }: ApiKey) => ({
  customer_id: customerId,
  hint,
  name,
  scopes,
  expires_at: isoOrNull(expiresAt),
});

const affecting = ({ id, customerId }: ApiKey) => ({ target: id, affectsCallers: { customerId } });

/** Read again under its customer's lock, so that two changes to it take turns. */
async function lockApiKey(q: Queries, id: string) {
  const found = await apiKeyById(q, id);
  return found && (await q.customers.get(found.customerId)) && apiKeyById(q, id);
}

async function refuseTooMany(q: Queries, { customerId, createdAt }: ApiKey, maxActive: number | undefined) {
  if (maxActive === undefined || (await apiKeys.countActiveApiKeys(q, customerId, createdAt)) < maxActive) return null;
  return refused("invalid_state", "This account has too many active API keys. Revoke one first.");
}

function refuseEnded(apiKey: ApiKey, now: number) {
  const status = statusOfApiKey(apiKey, now);
  return status === "active" ? null : refused("invalid_state", `This API key is ${status}. Create a new one.`);
}

export async function createApiKey(q: Queries, { apiKey, maxActive }: { apiKey: ApiKey; maxActive?: number }) {
  if ((await q.customers.get(apiKey.customerId))?.erasedAt) return erased(apiKey.customerId);
  const refusal = await refuseTooMany(q, apiKey, maxActive);
  if (refusal) return refusal;
  if (!(await insertApiKey(q, apiKey))) {
    return refused("invalid_state", `${apiKey.api} has, or once had, an API key with this secret.`);
  }
  return changed(apiKeyDocument(apiKey, apiKey.createdAt), { target: apiKey.id, after: audited(apiKey) });
}

export async function updateApiKey(q: Queries, args: { id: string; terms: Partial<ApiKeyTerms>; now: number }) {
  const { id, now } = args;
  const before = await lockApiKey(q, id);
  if (!before) return missing("API key", id);
  const refusal = refuseEnded(before, now);
  if (refusal) return refusal;
  const { name = before.name, scopes = before.scopes, expiresAt = before.expiresAt } = args.terms;
  const after = { ...before, name, scopes, expiresAt };
  await apiKeys.updateApiKey(q, id, { name, scopes, expiresAt });
  return changed(apiKeyDocument(after, now), { ...affecting(after), before: audited(before), after: audited(after) });
}

/** `successor` is a new API key of the same customer, which gets the old one's terms here. */
export async function rollApiKey(
  q: Queries,
  args: { id: string; successor: ApiKey; overlapMs: number; maxActive?: number },
) {
  const { id, successor, overlapMs } = args;
  const now = successor.createdAt;
  const old = await lockApiKey(q, id);
  if (old?.customerId !== successor.customerId) return missing("API key", id);
  // Its expiry is now the end of its overlap, which a second successor must not inherit.
  if (old.rolledTo) return refused("invalid_state", `This API key has been rolled already. Roll ${old.rolledTo}.`);
  const refusal = refuseEnded(old, now) ?? (overlapMs > 0 && (await refuseTooMany(q, successor, args.maxActive)));
  if (refusal) return refusal;

  const { name, scopes, expiresAt } = old;
  const rolledFrom = [id, ...(old.rolledFrom ?? [])].slice(0, REMEMBERED_ROLLS);
  const apiKey = { ...successor, name, scopes, expiresAt, rolledFrom };
  const ending = { rolledTo: apiKey.id, expiresAt: Math.min(expiresAt ?? Number.POSITIVE_INFINITY, now + overlapMs) };
  await insertApiKey(q, apiKey);
  await apiKeys.updateApiKey(q, id, ending);
  const after = { ...audited({ ...old, ...ending }), rolled_to: apiKey.id };
  return changed(apiKeyDocument(apiKey, now), { ...affecting(old), before: audited(old), after });
}

export async function revokeApiKey(q: Queries, { id, now }: { id: string; now: number }) {
  const apiKey = await lockApiKey(q, id);
  if (!apiKey) return missing("API key", id);
  if (apiKey.revokedAt !== null) return changed(apiKeyDocument(apiKey, now), null);
  await apiKeys.updateApiKey(q, id, { revokedAt: now });
  const owner = { customer_id: apiKey.customerId, hint: apiKey.hint };
  return changed(apiKeyDocument({ ...apiKey, revokedAt: now }, now), {
    ...affecting(apiKey),
    before: { ...owner, revoked: false },
    after: { ...owner, revoked: true },
  });
}
