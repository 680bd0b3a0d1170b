import { eq, gte, lt } from "drizzle-orm";
import type { Queries } from "../session.ts";
import type { Row } from "../tables/index.ts";

/** Also forgets the nodes that were last seen before `forgetBefore`, which died without leaving. */
export async function recordNode(
  { db, tables: { nodes } }: Queries,
  { node, forgetBefore }: { node: Row<"nodes">; forgetBefore: number },
) {
  await db.delete(nodes).where(lt(nodes.seenAt, forgetBefore));
  await db.insert(nodes).values(node).onConflictDoUpdate({ target: nodes.name, set: node });
}

export async function removeNode({ db, tables: { nodes } }: Queries, { name }: { name: string }) {
  await db.delete(nodes).where(eq(nodes.name, name));
}

export const listNodes = ({ db, tables: { nodes } }: Queries, { since }: { since: number }) =>
  db.select().from(nodes).where(gte(nodes.seenAt, since)).orderBy(nodes.name);
