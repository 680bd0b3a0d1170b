import { count, type SQL, sql } from "drizzle-orm";
import type { PgTable } from "drizzle-orm/pg-core";
import type { Queries } from "../session.ts";
import { MAX_COUNTED } from "../vocabulary.ts";

/** How many rows have each status. Counting stops at MAX_COUNTED, so that it is as quick in a large table. */
export async function countByStatus<Status extends string>(
  { db }: Queries,
  table: PgTable,
  statuses: readonly Status[],
  where: (status: Status) => SQL | undefined,
) {
  const counts = {} as Record<Status, number>;
  for (const status of statuses) {
    const rows = db
      .select({ one: sql`1`.as("one") })
      .from(table)
      .where(where(status))
      .limit(MAX_COUNTED)
      .as("counted");
    counts[status] = (await db.select({ count: count() }).from(rows))[0]?.count ?? 0;
  }
  return counts;
}
