import type Sqlite from "better-sqlite3";
import { getTableColumns, getTableName, type Table } from "drizzle-orm";
import { sqlColumn } from "./columns.ts";
import type { Connection, Values } from "./connection.ts";

const BATCH_ROWS = 1000;
const BATCH_BYTES = 8 * 2 ** 20;

export type Progress = (table: string, copied: number, total: number) => void;

/** Copies every table into an empty, migrated store, in one transaction. Both keep their values in the same forms. */
export async function copyTables(source: Sqlite.Database, target: Connection, progress: Progress): Promise<void> {
  const tables: Table[] = Object.values(target.dialect.tables);
  const count = async (table: Table) =>
    (await target.execute(`select count(*) from "${getTableName(table)}"`, []))[0]?.[0];
  try {
    await target.begin();
    await target.lockSchema();
    for (const table of tables) {
      if ((await count(table)) !== 0)
        throw new Error(`its table ${getTableName(table)} has rows already, and it must be empty`);
    }
    for (const table of tables) {
      const total = await copyTable(source, target, table, progress);
      if ((await count(table)) !== total) throw new Error(`the rows of ${getTableName(table)} did not all arrive`);
    }
    await target.commit();
  } catch (error) {
    await target.rollback();
    throw error;
  }
}

async function copyTable(source: Sqlite.Database, target: Connection, table: Table, progress: Progress) {
  const name = getTableName(table);
  const columns = Object.entries(getTableColumns(table)).map(([field, column]) => sqlColumn(field, column));
  const total = source.prepare<[], number>(`select count(*) from "${name}"`).pluck().get() ?? 0;
  const rows = source.prepare<[], Values>(`select ${columns.map(({ name }) => name)} from "${name}"`).raw();

  let batch: Values[] = [];
  let bytes = 0;
  let copied = 0;
  for (const row of rows.iterate()) {
    batch.push(row);
    for (const value of row) bytes += (value as { length?: number } | null)?.length ?? 0;
    if (++copied < total && batch.length < BATCH_ROWS && bytes < BATCH_BYTES) continue;
    await target.executeEach(target.dialect.insert(`"${name}"`, columns), batch);
    progress(name, copied, total);
    batch = [];
    bytes = 0;
  }
  return total;
}
