import { and, desc, type SQL, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import type { Queries } from "../session.ts";
import { withinPage } from "./paging.ts";

/** IDs sort by time, so this is a span of time. `from` is inside it, and `before` is not. */
export interface Span {
  from?: string;
  before?: string;
}

export interface Scan extends Span {
  limit: number;
  /** How many rows to look through at most. */
  reach: number;
}

export interface Found<Row> {
  rows: Row[];
  /** Set if the reach ended before the limit or the range did: older rows, below this ID, were not looked at. */
  stoppedAt: string | null;
}

/** Most lists fill their page within this many rows, and so never pay for measuring the whole reach. */
const FIRST_STRIDE = 1000;
/** Rows that an index leads to lie scattered over the table, so each costs as much as several in a row. */
export const SCATTERED_COST = 4;

/** Keeps a planner from trading the index that was chosen for one that serves these conditions. */
export const unindexed = (...conditions: (SQL | undefined)[]) => {
  const all = and(...conditions);
  return all && sql`(${all}) is true`;
};

/** The ID that lies `rows` back among those that match, or undefined if fewer match. It reads only an index. */
export async function idRowsBack({ db }: Queries, id: PgColumn, where: SQL | undefined, rows: number) {
  const [found] = await db
    .select({ id })
    .from(id.table)
    .where(where)
    .orderBy(desc(id))
    .limit(1)
    .offset(rows - 1);
  return found?.id as string | undefined;
}

/**
 * Lists rows newest first by filters of which only `indexed` has an index, since every call would pay for more
 * indexes. A rare value would make that read the whole table, so it stops after `reach` rows and says where.
 */
export async function scanBack<Row>(
  q: Queries,
  { id, indexed }: { id: PgColumn; indexed: SQL | undefined },
  { from, before, limit, reach }: Scan,
  select: (where: SQL | undefined, limit: number) => Promise<Row[]>,
): Promise<Found<Row>> {
  const rows: Row[] = [];
  let position = before;
  const most = indexed ? Math.max(limit, Math.ceil(reach / SCATTERED_COST)) : reach;
  for (const stride of most > FIRST_STRIDE ? [FIRST_STRIDE, most - FIRST_STRIDE] : [most]) {
    const edge = await idRowsBack(q, id, and(indexed, withinPage(id, { from, before: position })), stride);
    const stretch = withinPage(id, { from: edge ?? from, before: position });
    rows.push(...(await select(and(indexed, stretch), limit - rows.length)));
    if (edge === undefined || rows.length === limit) return { rows, stoppedAt: null };
    position = edge;
  }
  return { rows, stoppedAt: position ?? null };
}
