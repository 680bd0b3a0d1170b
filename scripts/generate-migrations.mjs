// Writes the next format's migration for each database from db/tables, in place of the one that is there. Stores that
// were written by a build in between cannot be upgraded. A released migration is never touched.
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";

/** Raise it with each release that has a migration. */
const RELEASED_FORMATS = 1;

for (const dialect of ["sqlite", "postgres"]) {
  const folder = `db/migrations/${dialect}`;
  const journal = JSON.parse(readFileSync(`${folder}/meta/_journal.json`, "utf8"));
  for (const { tag } of journal.entries.splice(RELEASED_FORMATS)) {
    rmSync(`${folder}/${tag}.sql`);
    rmSync(`${folder}/meta/${tag.split("_")[0]}_snapshot.json`);
  }
  writeFileSync(`${folder}/meta/_journal.json`, JSON.stringify(journal, null, 2));
  execFileSync("npx", ["drizzle-kit", "generate", `--name=format_${RELEASED_FORMATS + 1}`], {
    env: { ...process.env, DIALECT: dialect },
    stdio: "inherit",
  });
}
