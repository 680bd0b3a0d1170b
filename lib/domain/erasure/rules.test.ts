import { getTableColumns } from "drizzle-orm";
import { expect, test } from "vitest";
import { tables } from "../../../db/drivers/postgres-schema.ts";
import { RULES } from "./rules.ts";

test("every table has a rule for erasure, and so has every column that can hold text", () => {
  expect(Object.keys(RULES).sort()).toEqual(Object.keys(tables).sort());
  for (const [name, table] of Object.entries(tables)) {
    const { rows, fields } = RULES[name];
    const columns = Object.entries(getTableColumns(table));
    const textual = columns.filter(([, column]) => column.getSQLType() !== "bigint").map(([field]) => field);
    if (!rows.startsWith("delete")) expect(Object.keys(fields).sort(), name).toEqual(textual.sort());
    if (rows === "none") expect(new Set(Object.values(fields)), name).toEqual(new Set(["keep"]));
    if (["delete", "own", "mentioning"].includes(rows)) expect(textual, name).toContain("customerId");
  }
});
