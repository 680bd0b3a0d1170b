import { changesOfTarget, deleteTargetChange, insertTargetChange } from "../../../db/queries/targets.ts";
import type { Queries } from "../../../db/session.ts";
import type { Row } from "../../../db/tables/index.ts";
import { derivedId } from "../../base/util/ids.ts";

export type TargetChange = Omit<Row<"targetChanges">, "id">;

const KEPT_CHANGES = 50;

/** Adds to a target's history, unless another node has seen the same change first. */
export async function recordTargetChange(q: Queries, change: TargetChange): Promise<void> {
  const history = await changesOfTarget(q, change);
  if (history[0]?.state === change.state) return;
  // After the one before, even if that came from a node whose clock is ahead.
  const at = Math.max(change.at, (history[0]?.at ?? 0) + 1);
  await insertTargetChange(q, { ...change, at, id: derivedId("tgt", at, `${change.api} ${change.url}`) });
  const oldest = history[KEPT_CHANGES - 1];
  if (oldest) await deleteTargetChange(q, oldest);
}
