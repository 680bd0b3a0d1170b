import { z } from "zod";
import type { Row } from "../../../db/tables/index.ts";
import type { Route } from "../../base/config/route.ts";
import { timestamp } from "../../base/fields.ts";
import { iso, isoOrNull } from "../../base/util/time.ts";

export type ApiKey = Row<"apiKeys">;

/** What whoever makes an API key chooses, and can change later. */
export type ApiKeyTerms = Pick<ApiKey, "name" | "expiresAt" | "scopes">;

export function statusOfApiKey({ revokedAt, expiresAt }: Pick<ApiKey, "revokedAt" | "expiresAt">, now: number) {
  if (revokedAt !== null) return "revoked";
  return expiresAt !== null && expiresAt <= now ? "expired" : "active";
}

/** The scopes that an API's routes name, each with those routes. */
export function scopesOf({ routes }: { routes: Route[] }): { name: string; routes: string[] }[] {
  const names = [...new Set(routes.flatMap(({ scope }) => scope ?? []))];
  return names.map((name) => ({ name, routes: routes.filter(({ scope }) => scope === name).map(({ name }) => name) }));
}

export const scopeSchema = z.object({ name: z.string(), routes: z.array(z.string()) });

export const apiKeySchema = z.object({
  id: z.string(),
  customer_id: z.string(),
  name: z.string().nullable(),
  hint: z.string().describe("The secret's last characters, unless it is short."),
  status: z.enum(["active", "expired", "revoked"]),
  scopes: z.array(z.string()).nullable().describe("Null for an API key that may do everything."),
  created_at: timestamp,
  last_used_at: timestamp.nullable().describe("To the minute."),
  expires_at: timestamp.nullable(),
  revoked_at: timestamp.nullable(),
  rolled_from: z.string().nullable().describe("The API key that this one replaced."),
  rolled_to: z.string().nullable().describe("The API key that replaced this one."),
});

export const apiKeyDocument = (apiKey: ApiKey, now: number): z.output<typeof apiKeySchema> => ({
  id: apiKey.id,
  customer_id: apiKey.customerId,
  name: apiKey.name,
  hint: apiKey.hint,
  status: statusOfApiKey(apiKey, now),
  scopes: apiKey.scopes,
  created_at: iso(apiKey.createdAt),
  last_used_at: isoOrNull(apiKey.lastUsedAt),
  expires_at: isoOrNull(apiKey.expiresAt),
  revoked_at: isoOrNull(apiKey.revokedAt),
  rolled_from: apiKey.rolledFrom?.[0] ?? null,
  rolled_to: apiKey.rolledTo,
});
