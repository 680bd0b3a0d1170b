import { count, type SQL, sql } from "drizzle-orm";
import type { PgTable } from "drizzle-orm/pg-core";
import type { Queries } from "../session.ts";
import { MAX_COUNTED } from "../vocabulary.ts";

export async function countUpTo({ db }: Queries, limit: number, table: PgTable, where?: SQL): Promise<number> {
  const rows = db
    .select({ one: sql`1`.as("one") })
    .from(table)
    .where(where)
    .limit(limit)
    .as("found");
  return (await db.select({ rows: count() }).from(rows))[0]?.rows ?? 0;
}

/** How many rows have each status. Counting stops at MAX_COUNTED, so that it is as quick in a large table. */
export async function countByStatus<Status extends string>(
  q: Queries,
  table: PgTable,
  statuses: readonly Status[],
  where: (status: Status) => SQL | undefined,
) {
  const counts = {} as Record<Status, number>;
  for (const status of statuses) counts[status] = await countUpTo(q, MAX_COUNTED, table, where(status));
  return counts;
}
