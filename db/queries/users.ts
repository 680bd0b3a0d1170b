import { and, desc, eq, ne } from "drizzle-orm";
import type { Queries } from "../session.ts";
import type { Row } from "../tables/index.ts";
import { type PageArgs, withinPage } from "./paging.ts";

type User = Row<"users">;

export const userById = async ({ db, tables: { users } }: Queries, { id }: { id: string }) =>
  (await db.select().from(users).where(eq(users.id, id)))[0];

export const userByEmail = async ({ db, tables: { users } }: Queries, { email }: { email: string }) =>
  (await db.select().from(users).where(eq(users.email, email)))[0];

export const hasUsers = async ({ db, tables: { users } }: Queries) =>
  (await db.select({ id: users.id }).from(users).limit(1)).length > 0;

export async function hasOtherAdmin({ db, tables: { users } }: Queries, id: string) {
  const isOther = and(eq(users.role, "admin"), ne(users.id, id));
  return (await db.select({ id: users.id }).from(users).where(isOther).limit(1)).length > 0;
}

export const listUsers = ({ db, tables: { users } }: Queries, page: PageArgs) =>
  db.select().from(users).where(withinPage(users.id, page)).orderBy(desc(users.id)).limit(page.limit);

/** False if the email address is taken. */
export const insertUser = async ({ db, tables: { users } }: Queries, user: User) =>
  (await db.insert(users).values(user).onConflictDoNothing().returning({ id: users.id })).length > 0;

export async function updateUser({ db, tables: { users } }: Queries, id: string, changes: Partial<User>) {
  await db.update(users).set(changes).where(eq(users.id, id));
}

export async function deleteUser({ db, tables: { users } }: Queries, id: string) {
  await db.delete(users).where(eq(users.id, id));
}
