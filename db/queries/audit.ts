import { and, desc, eq, gt, inArray, lte, or } from "drizzle-orm";
import type { Queries } from "../session.ts";
import type { Row } from "../tables/index.ts";
import { equalIfGiven, type IdRange, type PageArgs, withinPage } from "./paging.ts";

export async function insertAudit({ db, tables: { audit } }: Queries, row: Row<"audit">) {
  await db.insert(audit).values(row);
}

export type AuditFilter = { id?: string; actor?: string; action?: string; target?: string } & IdRange;

export const listAudit = ({ db, tables: { audit } }: Queries, args: AuditFilter & PageArgs) =>
  db
    .select()
    .from(audit)
    .where(
      and(
        or(equalIfGiven(audit.actor, args.actor), equalIfGiven(audit.actorId, args.actor)),
        equalIfGiven(audit.id, args.id),
        equalIfGiven(audit.action, args.action),
        equalIfGiven(audit.target, args.target),
        withinPage(audit.id, args),
      ),
    )
    .orderBy(desc(audit.id))
    .limit(args.limit);

/** False if the key is in use. A second node that wants the same key waits here until the first has committed. */
export async function takeOpsKey({ db, tables: { opsKeys } }: Queries, row: Row<"opsKeys">, now: number) {
  const taken = await db
    .insert(opsKeys)
    .values(row)
    .onConflictDoUpdate({ target: opsKeys.hash, set: row, setWhere: lte(opsKeys.expiresAt, now) })
    .returning({ hash: opsKeys.hash });
  return taken.length > 0;
}

export async function findOpsKey({ db, tables: { opsKeys } }: Queries, { hash, now }: { hash: string; now: number }) {
  const [found] = await db
    .select()
    .from(opsKeys)
    .where(and(eq(opsKeys.hash, hash), gt(opsKeys.expiresAt, now)));
  return found;
}

export async function completeOpsKey({ db, tables: { opsKeys } }: Queries, hash: string, result: unknown) {
  await db.update(opsKeys).set({ result }).where(eq(opsKeys.hash, hash));
}

export async function releaseOpsKey({ db, tables: { opsKeys } }: Queries, hash: string) {
  await db.delete(opsKeys).where(eq(opsKeys.hash, hash));
}

/** Returns how many it deleted. */
export async function deleteExpiredOpsKeys({ db, tables: { opsKeys } }: Queries, now: number, limit: number) {
  const isExpired = lte(opsKeys.expiresAt, now);
  const expired = db.select({ hash: opsKeys.hash }).from(opsKeys).where(isExpired).limit(limit);
  const where = and(inArray(opsKeys.hash, expired), isExpired);
  return (await db.delete(opsKeys).where(where).returning({ hash: opsKeys.hash })).length;
}
