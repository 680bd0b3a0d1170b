import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tables as postgres } from "./drivers/postgres-schema.ts";
import { tables as sqlite } from "./drivers/sqlite-schema.ts";
import { migrationsFolder } from "./migrate.ts";

const kit = createRequire(import.meta.url)("drizzle-kit/api");

test.each([
  ["sqlite", () => kit.generateSQLiteDrizzleJson(sqlite, undefined, "snake_case")],
  ["postgres", () => kit.generateDrizzleJson(postgres, undefined, undefined, "snake_case")],
])("the %s migrations do not lag the tables; if they do, run npm run db:generate", async (dialect, snapshot) => {
  const meta = join(migrationsFolder(dialect), "meta");
  const latest = readdirSync(meta)
    .filter((name) => name.endsWith("_snapshot.json"))
    .sort()
    .at(-1);
  const declared = JSON.parse(JSON.stringify((await snapshot()).tables));
  expect(Object.keys(declared)).toHaveLength(Object.keys(sqlite).length);
  expect(JSON.parse(readFileSync(join(meta, latest), "utf8")).tables).toEqual(declared);
});
