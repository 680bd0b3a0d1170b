import {
  completeOpsKey,
  deleteExpiredOpsKeys,
  findOpsKey,
  insertAudit,
  releaseOpsKey,
  takeOpsKey,
} from "../../../db/queries/audit.ts";
import { deleteExpiredCredentials } from "../../../db/queries/credentials.ts";
import { deleteExpiredPortalSessions } from "../../../db/queries/portal-sessions.ts";
import type { Queries } from "../../../db/session.ts";
import type { Row } from "../../../db/tables/index.ts";
import { newId } from "../../base/util/ids.ts";
import { DAY } from "../../base/util/time.ts";
import { announceChange } from "../customers/revisions.ts";
import type { ChangeActor, Changed, Effect, Refused } from "./changes/change.ts";
import { CHANGES } from "./changes/index.ts";

export { insertCredential } from "../../../db/queries/credentials.ts";

const KEY_TTL_MS = DAY;

export type OpsKey = Pick<Row<"opsKeys">, "hash" | "fingerprint">;

export interface ChangeArgs {
  change: keyof typeof CHANGES;
  args: unknown;
  key: OpsKey | null;
  /** Null for a caller who is signing in. */
  actor: ChangeActor | null;
  audit: Pick<Row<"audit">, "id" | "at" | "action" | "requestId" | "address">;
}

type Change = (q: Queries, args: unknown) => Promise<Changed<unknown> | Refused>;

/** A change is to a customer if that is its target, or if it records a `customer_id`. */
function customerOf({ target, before, after }: Effect): string | null {
  const named = [after, before].map((side) => (side as { customer_id?: string } | undefined)?.customer_id);
  return [target, ...named].find((id) => id?.startsWith("cus_")) ?? null;
}

/** An operator's change, its idempotency key and its audit row: all three commit, or none. */
export async function applyChange(q: Queries, { change, args, key, actor, audit }: ChangeArgs) {
  const { requestId, at: now } = audit;
  if (
    key &&
    !(await takeOpsKey(q, { ...key, result: null, customerId: null, requestId, expiresAt: now + KEY_TTL_MS }, now))
  ) {
    const earlier = await findOpsKey(q, { hash: key.hash, now });
    if (!earlier) throw new Error("The idempotency key expired while it was being read");
    return { kind: "stored" as const, earlier };
  }

  const outcome = await (CHANGES[change] as Change)(q, args);
  if (outcome.kind === "refused") {
    if (key) await releaseOpsKey(q, key.hash);
    return outcome;
  }
  const { result, effect } = outcome;
  if (key) await completeOpsKey(q, key.hash, { result, customerId: effect && customerOf(effect) });
  if (outcome.effect) {
    const { others = [], affectsCallers } = outcome.effect;
    const by = outcome.effect.actor ?? actor;
    if (!by) throw new Error(`Nobody is named for the change ${change}`);
    for (const effect of [outcome.effect, ...others]) {
      const { target, before = null, after = null } = effect;
      const id = effect === outcome.effect ? audit.id : newId("aud", now);
      const author = { actorId: by.id, actor: by.name, role: by.role };
      await insertAudit(q, { ...audit, ...author, id, target, before, after, customerId: customerOf(effect) });
    }
    if (affectsCallers)
      await announceChange(q, { customerId: affectsCallers === true ? null : affectsCallers.customerId });
  }
  return outcome;
}

/** One bounded step. True if there may be more to do. */
export async function pruneOps(q: Queries, { now, limit }: { now: number; limit: number }): Promise<boolean> {
  const deleted = [
    await deleteExpiredOpsKeys(q, now, limit),
    await deleteExpiredCredentials(q, now, limit),
    await deleteExpiredPortalSessions(q, now, limit),
  ];
  return deleted.includes(limit);
}
