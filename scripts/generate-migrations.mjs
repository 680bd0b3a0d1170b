// Writes a migration for each database from db/tables. `--squash` starts over with a single one, which is right only
// for changes to a format that no release has written.
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";

const squash = process.argv.includes("--squash");

for (const dialect of ["sqlite", "postgres"]) {
  if (squash) rmSync(`db/migrations/${dialect}`, { recursive: true, force: true });
  execFileSync("npx", ["drizzle-kit", "generate", ...(squash ? ["--name=initial"] : [])], {
    env: { ...process.env, DIALECT: dialect },
    stdio: "inherit",
  });
}
