import { and, desc, eq, lte } from "drizzle-orm";
import type { Queries } from "../session.ts";
import type { Row } from "../tables/index.ts";

type TargetName = Pick<Row<"targetChanges">, "api" | "url">;

const isOf = ({ tables: { targetChanges } }: Queries, { api, url }: TargetName) =>
  and(eq(targetChanges.api, api), eq(targetChanges.url, url));

/** Newest first. */
export function changesOfTarget(q: Queries, target: TargetName) {
  const { targetChanges } = q.tables;
  return q.db.select().from(targetChanges).where(isOf(q, target)).orderBy(desc(targetChanges.id));
}

export async function insertTargetChange(q: Queries, change: Row<"targetChanges">): Promise<void> {
  await q.db.insert(q.tables.targetChanges).values(change).onConflictDoNothing();
}

/** With all that are older. */
export async function deleteTargetChange(q: Queries, change: Row<"targetChanges">): Promise<void> {
  const { targetChanges } = q.tables;
  await q.db.delete(targetChanges).where(and(isOf(q, change), lte(targetChanges.id, change.id)));
}
