import { and, desc, eq, gt, inArray, lte, or, sql } from "drizzle-orm";
import type { Queries } from "../session.ts";
import type { Row } from "../tables/index.ts";
import { equalIfGiven, type IdRange, type PageArgs, withinPage } from "./paging.ts";

export async function insertAudit({ db, tables: { audit } }: Queries, row: Row<"audit">) {
  await db.insert(audit).values(row);
}

export type AuditFilter = {
  id?: string;
  actor?: string;
  action?: string;
  target?: string;
  customer?: string;
} & IdRange;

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
        or(equalIfGiven(audit.customerId, args.customer), equalIfGiven(audit.target, args.customer)),
        withinPage(audit.id, args),
      ),
    )
    .orderBy(desc(audit.id))
    .limit(args.limit);

/** How many of the newest rows are looked through for what no index leads to. */
const RECENT = { rows: 20_000, purges: 500 };

/** The actors and actions that the log has had of late, to filter it by. */
export async function auditChoices({ db, tables: { audit } }: Queries) {
  const { id, actor, action } = audit;
  const recent = db.select({ actor, action }).from(audit).orderBy(desc(id)).limit(RECENT.rows).as("recent");
  const valuesOf = async (value: typeof recent.actor | typeof recent.action) =>
    (await db.selectDistinct({ value }).from(recent).orderBy(value)).map((row) => row.value);
  return { actors: await valuesOf(recent.actor), actions: await valuesOf(recent.action) };
}

/** Recent entries with this action that hold this text as one of their values. */
export function auditMentioning({ db, dialect, tables: { audit } }: Queries, action: string, value: string) {
  const recent = db
    .select()
    .from(audit)
    .where(eq(audit.action, action))
    .orderBy(desc(audit.id))
    .limit(RECENT.purges)
    .as("recent");
  const mentions = [recent.before, recent.after].map((side) =>
    dialect.contains(sql`cast(${side} as text)`, JSON.stringify(value)),
  );
  return db
    .select()
    .from(recent)
    .where(or(...mentions))
    .orderBy(desc(recent.id))
    .limit(10);
}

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

export async function completeOpsKey(
  { db, tables: { opsKeys } }: Queries,
  hash: string,
  outcome: Pick<Row<"opsKeys">, "result" | "customerId">,
) {
  await db.update(opsKeys).set(outcome).where(eq(opsKeys.hash, hash));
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
