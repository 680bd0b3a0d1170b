import { and, gt, gte, lte, or } from "drizzle-orm";
import type { Queries } from "../session.ts";
import type { Row } from "../tables/index.ts";

/** Adds the newest change, and deletes all but the last `kept`. */
export async function recordChange(q: Queries, change: Row<"callerChanges">, kept: number) {
  const { callerChanges } = q.tables;
  const { revision } = callerChanges;
  await q.db.delete(callerChanges).where(or(lte(revision, change.revision - kept), gte(revision, change.revision)));
  await q.db.insert(callerChanges).values(change);
}

export const changesAfter = ({ db, tables: { callerChanges } }: Queries, after: number, upTo: number) =>
  db
    .select()
    .from(callerChanges)
    .where(and(gt(callerChanges.revision, after), lte(callerChanges.revision, upTo)));
