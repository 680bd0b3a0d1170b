// Writes the next format's migration for each database from db/tables, in place of the one that is there. Stores that
// were written by a build in between cannot be upgraded. A released migration is never touched.
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { createJiti } from "jiti";

/** Raise it with each release that has a migration. */
const RELEASED_FORMATS = 1;

const kit = createRequire(import.meta.url)("drizzle-kit/api");
const jiti = createJiti(import.meta.url);
/** @type {(path: string) => Promise<any>} */
const load = (path) => jiti.import(`../db/${path}.ts`);
/** @param {string} path */
const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));
/** @param {number} index */
const prefix = (index) => `${index}`.padStart(4, "0");

const { RENAMED_TABLES, RENAMED_COLUMNS, RETYPED_COLUMNS } = await load(`upgrades/format-${RELEASED_FORMATS + 1}`);

/** Tells drizzle-kit what the upgrade's own first steps have done. It would ask about a rename, or rebuild a table. */
function applyStepsByHand(/** @type {any} */ { tables }, /** @type {any} */ wanted, /** @type {string} */ schema) {
  /** @type {(owner: any, key: string, newKey: string, name: string) => void} */
  const rename = (owner, key, newKey, name) => {
    owner[newKey] = { ...owner[key], name };
    delete owner[key];
  };
  for (const [from, to] of RENAMED_TABLES) rename(tables, schema + from, schema + to, to);
  for (const [table, from, to] of RENAMED_COLUMNS) rename(tables[schema + table].columns, from, to, to);
  for (const [table, column] of RETYPED_COLUMNS)
    tables[schema + table].columns[column].type = wanted.tables[schema + table].columns[column].type;
}

for (const dialect of ["sqlite", "postgres"]) {
  const folder = `db/migrations/${dialect}`;
  const isSqlite = dialect === "sqlite";
  const released = readJson(`${folder}/meta/${prefix(RELEASED_FORMATS - 1)}_snapshot.json`);
  const { tables } = await load(`drivers/${dialect}-schema`);
  const snapshot = isSqlite
    ? await kit.generateSQLiteDrizzleJson(tables, released.id, "snake_case")
    : kit.generateDrizzleJson(tables, released.id, undefined, "snake_case");
  applyStepsByHand(released, snapshot, isSqlite ? "" : "public.");
  const statements = await (isSqlite ? kit.generateSQLiteMigration : kit.generateMigration)(released, snapshot);

  const tag = `${prefix(RELEASED_FORMATS)}_format_${RELEASED_FORMATS + 1}`;
  const journal = readJson(`${folder}/meta/_journal.json`);
  journal.entries[RELEASED_FORMATS] ??= { ...journal.entries[0], idx: RELEASED_FORMATS, when: Date.now(), tag };
  writeFileSync(`${folder}/${tag}.sql`, statements.join("--> statement-breakpoint\n"));
  writeFileSync(`${folder}/meta/${prefix(RELEASED_FORMATS)}_snapshot.json`, JSON.stringify(snapshot, null, 2));
  writeFileSync(`${folder}/meta/_journal.json`, JSON.stringify(journal, null, 2));
}
