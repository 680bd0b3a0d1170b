import { deleteErasure, erasureOf, openOperation, saveErasure } from "../../../db/queries/erasure.ts";
import type { Queries } from "../../../db/session.ts";
import { MINUTE } from "../../base/util/time.ts";
import { PASSES } from "./passes.ts";

// These name their customer `id`, so that they share no transaction: they write rows that its lock does not cover.
type Args = { id: string; now: number };

/**
 * One bounded step of an erasure's round through the tables. At the round's end it says whether anything has been
 * removed that may still be in the database's files. It is `waiting` if no round is due.
 */
export async function eraseSome(q: Queries, { id, now }: Args): Promise<"more" | "removed" | "clean" | "waiting"> {
  await q.customers.get(id);
  const erasure = await erasureOf(q, id);
  if (!erasure || erasure.dueAt > now) return "waiting";
  const pass = PASSES[erasure.pass];
  if (!pass) return erasure.removed ? "removed" : "clean";
  // A call that was let in just before the customer was disabled may have started since, and has more to write.
  if (erasure.pass === 0 && (await openOperation(q, id))) {
    await saveErasure(q, { ...erasure, dueAt: now + MINUTE });
    return "waiting";
  }

  const { changed, next } = await pass(q, id, erasure.after);
  const position = next === null ? { pass: erasure.pass + 1, after: "" } : { after: next };
  await saveErasure(q, { ...erasure, ...position, removed: erasure.removed || changed > 0 });
  return "more";
}

/** Ends a round. Unless it began late enough to be the last, another is due when that time comes. */
export async function endErasureRound(q: Queries, { id }: Pick<Args, "id">): Promise<void> {
  await q.customers.get(id);
  const erasure = await erasureOf(q, id);
  if (!erasure || erasure.pass < PASSES.length) return;
  if (erasure.dueAt >= erasure.lastRoundAt) await deleteErasure(q, id);
  else await saveErasure(q, { ...erasure, pass: 0, removed: false, dueAt: erasure.lastRoundAt });
}

/** Rewrites the database's file without its free space, if it is no larger than `maxBytes`. False if it is. */
export const compactFile = (q: Queries, { maxBytes }: { maxBytes: number }) => q.files?.compact(maxBytes) ?? true;

/** Empties the write-ahead log, which has older copies of pages. It fails while a reader is using them. */
export const emptyLog = (q: Queries) => q.files?.emptyLog();
