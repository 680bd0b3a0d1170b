import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { readMigrationFiles } from "drizzle-orm/migrator";
import type { Connection } from "./connection.ts";
import { FORMAT_2 } from "./upgrades/format-2.ts";
import { type Step, statements, type Upgrade } from "./upgrades/steps.ts";

const UPGRADES: Record<number, Upgrade> = { 2: FORMAT_2 };
const PROGRESS_EVERY_MS = 1000;
/** How often a wait that has nothing to count is said to be going on. */
const REMINDER_EVERY_MS = 5000;
/** PostgreSQL's code. A node of the release before takes its locks in another order, and one of the two must yield. */
const DEADLOCK = "40P01";

/** Is told, a line at a time, how the upgrade of an existing store is going. */
export type Progress = (line: string) => void;

/** The same path leads there from this file and from its bundle in `dist`. */
export const migrationsFolder = (dialect: string) =>
  join(dirname(fileURLToPath(import.meta.url)), "..", "db", "migrations", dialect);

/** Each format's generated SQL, oldest first. */
export const formatsOf = (dialect: string) =>
  readMigrationFiles({ migrationsFolder: migrationsFolder(dialect) }).map(({ sql }) => sql);

/**
 * Brings the tables up to date in one transaction, so a node that is killed midway leaves them as they were. Nodes that
 * start together take turns.
 */
export async function migrate(connection: Connection, progress: Progress = () => {}): Promise<void> {
  try {
    await connection.begin();
    await reminding("Waiting for another node to finish upgrading the store", progress, () => connection.lockSchema());
    const upgraded = await applyFormats(connection, progress);
    await connection.assertRights?.();
    await connection.commit();
    if (upgraded) progress("The store is upgraded");
  } catch (error) {
    await connection.rollback();
    if ((error as { code?: string }).code !== DEADLOCK) throw error;
    await migrate(connection, progress);
  }
}

/** True if it upgraded a store that existed. */
async function applyFormats(connection: Connection, progress: Progress): Promise<boolean> {
  const formats = formatsOf(connection.dialect.name);
  const run = (statement: string) => connection.execute(statement, []);
  // Not `if not exists`, which needs the right to create tables even when there is nothing to create.
  if ((await run(connection.dialect.findTable("oncegate_migrations"))).length === 0)
    await run("create table oncegate_migrations (version integer primary key)");
  const found = (await run("select version from oncegate_migrations")).length;
  if (found > formats.length) {
    throw new Error(
      `it was written by a newer release of Oncegate (format ${found}; this release reads up to ` +
        `${formats.length}). Upgrade this node, or restore a backup made before the upgrade`,
    );
  }

  const say = found > 0 ? progress : () => {};
  for (let format = found + 1; format <= formats.length; format++) {
    say(`Upgrading the store to format ${format}. If this is interrupted, the store stays as it was`);
    const { before = [], after = [] } = UPGRADES[format] ?? {};
    const generated = statements("Adding tables, columns and indexes", formats[format - 1] ?? []);
    for (const step of [...before, generated, ...after]) await runStep(connection, step, say);
    await run(`insert into oncegate_migrations (version) values (${format})`);
  }
  return found > 0 && found < formats.length;
}

async function runStep(connection: Connection, { title, run }: Step, say: Progress): Promise<void> {
  say(title);
  let saidAt = performance.now();
  await reminding(title, say, () =>
    run(connection, (done, total) => {
      if (performance.now() - saidAt < PROGRESS_EVERY_MS) return;
      saidAt = performance.now();
      say(`${title}: ${done.toLocaleString("en")} of ${total.toLocaleString("en")}`);
    }),
  );
}

/** PostgreSQL rewrites a table in one statement, and waits for locks, without a word. */
async function reminding(title: string, say: Progress, work: () => unknown): Promise<void> {
  const began = performance.now();
  const remind = () => say(`${title}: ${Math.round((performance.now() - began) / 1000)} s so far`);
  const timer = setInterval(remind, REMINDER_EVERY_MS);
  try {
    await work();
  } finally {
    clearInterval(timer);
  }
}
