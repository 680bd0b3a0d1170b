import { and, eq, getTableColumns, gt, isNull, lte, ne, or, type SQL, sql } from "drizzle-orm";
import type { PgColumn, PgTable } from "drizzle-orm/pg-core";
import type { Queries } from "../session.ts";
import type { Row, Tables } from "../tables/index.ts";

/** Which rows of a table to look at. Each choice has an index to go by. */
export interface Scope {
  table: keyof Tables;
  /** The fields that tell its rows apart. Rewriting pages by the first. */
  key: string[];
  /** Rows with this `customerId`; with null, those that have none; and if it is left out, all. */
  customerId?: string | null;
}

function resolve({ tables }: Queries, { table: name, key, customerId }: Scope) {
  const table: PgTable = tables[name];
  const columns: Record<string, PgColumn> = getTableColumns(table);
  const column = (field: string) => columns[field] as PgColumn;
  const pick = (fields: string[]) => Object.fromEntries(fields.map((field) => [field, column(field)]));
  let where: SQL | undefined;
  if (customerId === null) where = isNull(column("customerId"));
  else if (customerId !== undefined) where = eq(column("customerId"), customerId);
  return { table, pick, where, keys: key.map(column), first: column(key[0] as string) };
}

/** A call that was let in just before its customer was disabled must find its rows there when it ends. */
const ENDED: Partial<Record<keyof Tables, SQL>> = {
  operations: sql`reserved is null and lease_until is null`,
  jobs: sql`finished_at is not null`,
};

/** Returns how many it deleted. */
export async function deleteSome(q: Queries, scope: Scope, limit: number): Promise<number> {
  const { table, pick, where, keys, first } = resolve(q, scope);
  const some = q.db.select(pick(scope.key)).from(table).where(and(where, ENDED[scope.table])).limit(limit);
  return (await q.db.delete(table).where(sql`${keys} in ${some}`).returning({ first })).length;
}

export function readPage(q: Queries, scope: Scope, page: { fields: string[]; after: string; limit: number }) {
  const { table, pick, where, first } = resolve(q, scope);
  return q.db
    .select(pick([...scope.key, ...page.fields]))
    .from(table)
    .where(and(where, gt(first, page.after)))
    .orderBy(first)
    .limit(page.limit);
}

export async function rewriteRows(q: Queries, scope: Scope, ids: string[], values: Record<string, unknown>) {
  const { table, first } = resolve(q, scope);
  await q.db.update(table).set(values).where(q.dialect.oneOf(first, ids));
}

/** Deletes some of a customer's meter totals that have a label, and returns them. */
export function takeLabelledTotals({ db, tables: { meterTotals } }: Queries, customerId: string, limit: number) {
  const { day, route, label, name } = meterTotals;
  const own = eq(meterTotals.customerId, customerId);
  const some = db
    .select({ day, route, label, name })
    .from(meterTotals)
    .where(and(own, ne(label, "")))
    .limit(limit);
  return db
    .delete(meterTotals)
    .where(and(own, sql`${[day, route, label, name]} in ${some}`))
    .returning();
}

/** One of a customer's operations that is running or held, or is a job that has not ended. */
export async function openOperation({ db, tables: { operations, jobs } }: Queries, customerId: string) {
  const { id, state, leaseUntil } = operations;
  const own = sql`${operations.customerId} || '' = ${customerId}`;
  // Few operations are in these states, so their indexes are quicker than the customer's own.
  const find = async (where: SQL | undefined) =>
    (await db.select({ id, state }).from(operations).where(and(where, own)).limit(1))[0];
  const [job] = await db
    .select({ id: jobs.id, state: jobs.status })
    .from(jobs)
    .where(
      and(or(eq(jobs.status, "queued"), eq(jobs.status, "running")), sql`${jobs.customerId} || '' = ${customerId}`),
    )
    .limit(1);
  const held = and(sql`state <> 'running' and state <> 'completed'`, eq(state, "held"));
  return job ?? (await find(held)) ?? (await find(gt(leaseUntil, 0)));
}

export const erasureOf = async ({ db, tables: { erasures } }: Queries, customerId: string) =>
  (await db.select().from(erasures).where(eq(erasures.customerId, customerId)))[0];

export const saveErasure = ({ db, tables: { erasures } }: Queries, erasure: Row<"erasures">) =>
  db.insert(erasures).values(erasure).onConflictDoUpdate({ target: erasures.customerId, set: erasure });

export const deleteErasure = ({ db, tables: { erasures } }: Queries, customerId: string) =>
  db.delete(erasures).where(eq(erasures.customerId, customerId));

/** The customer whose erasure has been due for longest. */
export async function dueErasure({ db, tables: { erasures } }: Queries, { now }: { now: number }) {
  const [due] = await db.select().from(erasures).where(lte(erasures.dueAt, now)).orderBy(erasures.dueAt).limit(1);
  return due?.customerId ?? null;
}
