import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { readMigrationFiles } from "drizzle-orm/migrator";
import type { Connection } from "./connection.ts";

/** The same path leads there from this file and from its bundle in `dist`. */
export const migrationsFolder = (dialect: string) =>
  join(dirname(fileURLToPath(import.meta.url)), "..", "db", "migrations", dialect);

/** Brings the tables up to date in one transaction. Nodes that start together take turns. */
export async function migrate(connection: Connection): Promise<void> {
  const migrations = readMigrationFiles({ migrationsFolder: migrationsFolder(connection.dialect.name) });
  const run = (statement: string) => connection.execute(statement, []);
  try {
    await connection.begin();
    await connection.lockSchema();
    // Not `if not exists`, which needs the right to create tables even when there is nothing to create.
    if ((await run(connection.dialect.findTable("oncegate_migrations"))).length === 0)
      await run("create table oncegate_migrations (version integer primary key)");
    const version = (await run("select version from oncegate_migrations")).length;
    if (version > migrations.length) {
      throw new Error(
        `it was written by a newer release of Oncegate (format ${version}; this release reads up to ` +
          `${migrations.length}). Upgrade this node, or restore a backup made before the upgrade`,
      );
    }
    for (const [i, migration] of migrations.entries()) {
      if (i < version) continue;
      for (const statement of migration.sql) await run(statement);
      await run(`insert into oncegate_migrations (version) values (${i + 1})`);
    }
    await connection.assertRights?.();
    await connection.commit();
  } catch (error) {
    await connection.rollback();
    throw error;
  }
}
