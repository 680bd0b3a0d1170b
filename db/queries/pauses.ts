import { desc, eq } from "drizzle-orm";
import type { Queries } from "../session.ts";
import type { Row } from "../tables/index.ts";

/** Newest first. */
export const listPauses = ({ db, tables: { pauses } }: Queries) => db.select().from(pauses).orderBy(desc(pauses.id));

export const insertPause = ({ db, tables: { pauses } }: Queries, pause: Row<"pauses">) =>
  db.insert(pauses).values(pause);

export const deletePause = async ({ db, tables: { pauses } }: Queries, id: string) =>
  (await db.delete(pauses).where(eq(pauses.id, id)).returning())[0];
