import { eq } from "drizzle-orm";
import type { Queries } from "../session.ts";

export const insertRetired = ({ db, tables: { retiredExternalIds } }: Queries, hash: string) =>
  db.insert(retiredExternalIds).values({ hash }).onConflictDoNothing();

export const hasRetired = async ({ db, tables: { retiredExternalIds } }: Queries, hash: string) =>
  (await db.select().from(retiredExternalIds).where(eq(retiredExternalIds.hash, hash))).length > 0;
