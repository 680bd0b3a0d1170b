import type { OpsInput, OpsItem } from "@/lib/ops/types";

export type ApiKey = OpsItem<"GET /customers/:id/api-keys">;
export type Terms = OpsInput<"PATCH /api-keys/:id">;
export type Scopes = { name: string; routes: string[] }[];

/** The dashboard and the portal each make these changes through calls of their own. */
export interface ApiKeyWrites {
  update(args: Terms & { id: string }): Promise<unknown>;
  roll(args: { id: string; overlap_seconds: number }): Promise<{ secret?: string }>;
  revoke(args: { id: string }): Promise<unknown>;
}
