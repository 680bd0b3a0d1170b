import { and, count, desc, eq, gt, isNull, not, or } from "drizzle-orm";
import type { Queries } from "../session.ts";
import type { Row } from "../tables/index.ts";
import { type PageArgs, withinPage } from "./paging.ts";

function isActive({ tables: { apiKeys } }: Queries, now: number) {
  return and(isNull(apiKeys.revokedAt), or(isNull(apiKeys.expiresAt), gt(apiKeys.expiresAt, now)));
}

/** With `active`, only those that work at `now`, or only those that do not. */
export function listApiKeys(q: Queries, args: { customerId: string; active?: boolean; now: number } & PageArgs) {
  const { apiKeys } = q.tables;
  const works = args.active === undefined ? undefined : isActive(q, args.now);
  const standing = works && (args.active ? works : not(works));
  return q.db
    .select()
    .from(apiKeys)
    .where(and(eq(apiKeys.customerId, args.customerId), standing, withinPage(apiKeys.id, args)))
    .orderBy(desc(apiKeys.id))
    .limit(args.limit);
}

export async function countActiveApiKeys(q: Queries, customerId: string, now: number) {
  const { apiKeys } = q.tables;
  const [row] = await q.db
    .select({ active: count() })
    .from(apiKeys)
    .where(and(eq(apiKeys.customerId, customerId), isActive(q, now)));
  return row?.active ?? 0;
}

export async function updateApiKey({ db, tables: { apiKeys } }: Queries, id: string, changes: Partial<Row<"apiKeys">>) {
  await db.update(apiKeys).set(changes).where(eq(apiKeys.id, id));
}
