import { eq, lt, lte, min } from "drizzle-orm";
import type { Queries } from "../session.ts";
import { TRAFFIC_PERIODS } from "../tables/log.ts";

/** What one step of deleting did. */
export interface Deletion {
  deleted: number;
  more: boolean;
}

export async function deleteRequestsBefore({ db, tables: { requests } }: Queries, before: string, limit: number) {
  const { id } = requests;
  const [spared] = await db.select({ id }).from(requests).where(lt(id, before)).orderBy(id).limit(1).offset(limit);
  const deleted = await db
    .delete(requests)
    .where(lt(id, spared?.id ?? before))
    .returning({ at: requests.at });
  return { deleted: deleted.length, more: spared !== undefined };
}

/** Deletes each rollup's oldest period if that is over by `time`, and says whether there was one. */
export async function deleteOldestRollups({ db, tables }: Queries, time: number) {
  let found = false;
  for (const { table, ms } of [...TRAFFIC_PERIODS, { table: "usage", ms: 60_000 } as const]) {
    const rollup = tables[table];
    const [oldest] = await db
      .select({ minute: min(rollup.minute) })
      .from(rollup)
      .where(lte(rollup.minute, time - ms));
    if (typeof oldest?.minute !== "number") continue;
    await db.delete(rollup).where(eq(rollup.minute, oldest.minute));
    found = true;
  }
  return found;
}
