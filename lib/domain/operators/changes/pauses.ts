import { deletePause, insertPause } from "../../../../db/queries/pauses.ts";
import type { Queries } from "../../../../db/session.ts";
import { type Pause, pauseDocument } from "../../system/pauses.ts";
import { changed, refused } from "./change.ts";

const audited = ({ api, route, message }: Pause) => ({ api, route: route || null, message });

/** Pauses may overlap, so that two deploys can each lift their own. */
export async function createPause(q: Queries, { pause }: { pause: Pause }) {
  await insertPause(q, pause);
  return changed(pauseDocument(pause), { target: pause.id, after: audited(pause), affectsCallers: true });
}

export async function liftPause(q: Queries, { id }: { id: string }) {
  const pause = await deletePause(q, id);
  if (!pause) return refused("not_found", `There is no pause ${id}. Someone may have lifted it already.`);
  return changed(pauseDocument(pause), { target: id, before: audited(pause), affectsCallers: true });
}
