import { check, customType, index, pgTable, primaryKey, uniqueIndex } from "drizzle-orm/pg-core";
import { createKit } from "../kit.ts";
import { defineTables } from "../tables/index.ts";

// The "C" collation sorts by bytes as SQLite does, whatever the database's locale.
const types = { text: 'text collate "C"', integer: "bigint", bytes: "bytea" };

export const tables = defineTables(
  createKit({ table: pgTable, customType, index, uniqueIndex, primaryKey, check, types }),
);
