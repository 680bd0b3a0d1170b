import { check, customType, index, primaryKey, sqliteTable, uniqueIndex } from "drizzle-orm/sqlite-core";
import { type Builders, createKit } from "../kit.ts";
import { defineTables } from "../tables/index.ts";

const types = { text: "text", integer: "integer", bytes: "blob" };
const builders = { table: sqliteTable, customType, index, uniqueIndex, primaryKey, check, types };

export const tables = defineTables(createKit(builders as unknown as Builders));
