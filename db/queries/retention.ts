import { eq, inArray, lt, min } from "drizzle-orm";
import type { Queries } from "../session.ts";

/** Returns how many it deleted. */
export async function deleteRequestsBefore({ db, tables: { requests } }: Queries, id: string, limit: number) {
  const oldest = db
    .select({ id: requests.id })
    .from(requests)
    .where(lt(requests.id, id))
    .orderBy(requests.id)
    .limit(limit);
  return (await db.delete(requests).where(inArray(requests.id, oldest)).returning({ id: requests.id })).length;
}

/** Deletes each rollup's oldest minute if that is before `time`, and says whether there was one. */
export async function deleteOldestRollups({ db, tables }: Queries, time: number) {
  let found = false;
  for (const rollup of [tables.traffic, tables.usage]) {
    const [oldest] = await db
      .select({ minute: min(rollup.minute) })
      .from(rollup)
      .where(lt(rollup.minute, time));
    if (typeof oldest?.minute !== "number") continue;
    await db.delete(rollup).where(eq(rollup.minute, oldest.minute));
    found = true;
  }
  return found;
}
