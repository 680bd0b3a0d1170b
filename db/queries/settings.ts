import { eq, sql } from "drizzle-orm";
import { prepared, type Queries } from "../session.ts";

const byName = prepared(({ db, tables: { settings } }) =>
  db
    .select({ value: settings.value })
    .from(settings)
    .where(eq(settings.name, sql.placeholder("name"))),
);

export const readSetting = async (q: Queries, name: string) => (await byName(q).execute({ name }))[0]?.value;

export async function writeSetting({ db, tables: { settings } }: Queries, name: string, value: string) {
  await db.insert(settings).values({ name, value }).onConflictDoUpdate({ target: settings.name, set: { value } });
}

const clock = prepared(({ db, dialect }) => db.select({ now: dialect.clock }).from(sql`(select 1) as one`));

export const databaseTime = async (q: Queries) => (await clock(q).execute())[0]?.now ?? null;

/** For a decision on rows that belong to no customer: other nodes that ask for `name` wait until this one commits. */
export const takeLock = (q: Queries, name: "plans" | "callers" | "users" | "attention") =>
  writeSetting(q, `lock:${name}`, "");
