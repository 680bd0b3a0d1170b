import { eq } from "drizzle-orm";
import type { Queries } from "../session.ts";
import type { Row } from "../tables/index.ts";

export const listAttention = ({ db, tables: { attention } }: Queries) =>
  db.select().from(attention).orderBy(attention.id);

export const saveAttention = ({ db, tables: { attention } }: Queries, item: Row<"attention">) =>
  db.insert(attention).values(item).onConflictDoUpdate({ target: attention.id, set: item });

export const deleteAttention = ({ db, tables: { attention } }: Queries, id: string) =>
  db.delete(attention).where(eq(attention.id, id));

export const oldestReports = ({ db, tables: { attentionReports } }: Queries, limit: number) =>
  db.select().from(attentionReports).orderBy(attentionReports.id).limit(limit);

export const deleteReports = ({ db, dialect, tables: { attentionReports } }: Queries, ids: string[]) =>
  db.delete(attentionReports).where(dialect.oneOf(attentionReports.id, ids));
