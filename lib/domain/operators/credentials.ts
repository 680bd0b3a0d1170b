import type { Row } from "../../../db/tables/index.ts";
import type { CredentialKind } from "../../../db/tables/operators.ts";
import { sha256 } from "../../base/util/hash.ts";
import { newId, newSecret } from "../../base/util/ids.ts";
import { DAY } from "../../base/util/time.ts";

export type Credential = Row<"credentials">;

export const SESSION_TTL_MS = 7 * DAY;

const KINDS: Record<CredentialKind, { id: string; secret: string; ttlMs: number | null }> = {
  token: { id: "tok", secret: "ogops", ttlMs: null },
  session: { id: "ses", secret: "ogses", ttlMs: SESSION_TTL_MS },
  setup: { id: "lnk", secret: "oglink", ttlMs: DAY },
  link: { id: "lnk", secret: "oglink", ttlMs: DAY },
};

/** The secret is for showing once. Only the row, which has its hash, is stored. */
export function newCredential(
  kind: CredentialKind,
  holder: Pick<Credential, "name" | "role"> & Partial<Pick<Credential, "userId" | "expiresAt">>,
  now: number,
) {
  const { id, secret: prefix, ttlMs } = KINDS[kind];
  const { name, role, userId = null, expiresAt = ttlMs === null ? null : now + ttlMs } = holder;
  const secret = newSecret(prefix);
  const stored = { hash: sha256(secret), hint: secret.slice(-4) };
  const row: Credential = { id: newId(id, now), kind, ...stored, name, role, userId, createdAt: now, expiresAt };
  return { row, secret };
}
