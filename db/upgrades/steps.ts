import type { Connection, Dialect } from "../connection.ts";

export type Counted = (done: number, total: number) => void;

/** Part of an upgrade that is written by hand. It runs in the upgrade's one transaction, and on an empty store too. */
export interface Step {
  /** Shown while it runs. */
  title: string;
  run(connection: Connection, counted: Counted): Promise<void>;
}

/** What the generated SQL of a format cannot do. */
export interface Upgrade {
  /** Runs on the tables of the format before. */
  before: Step[];
  /** Runs once every new table and column is there. */
  after: Step[];
}

/** A step of plain statements, which may differ between the databases. */
export const statements = (title: string, sql: string[] | Record<Dialect["name"], string[]>): Step => ({
  title,
  async run(connection, counted) {
    const all = Array.isArray(sql) ? sql : sql[connection.dialect.name];
    for (const [i, statement] of all.entries()) {
      await connection.execute(statement, []);
      counted(i + 1, all.length);
    }
  },
});

const ROWS_PER_UPDATE = 20_000;

/** On SQLite: changes every row of a table, a stretch at a time, so that there is progress to show. */
export async function updateInStretches(connection: Connection, table: string, set: string, counted: Counted) {
  const one = async (sql: string) => (await connection.execute(sql, []))[0] as number[];
  const [total = 0] = await one(`select count(*) from ${table}`);
  for (let done = 0, last = 0; done < total; ) {
    const stretch = `select rowid from ${table} where rowid > ${last} order by rowid limit ${ROWS_PER_UPDATE}`;
    const [rows = 0, end = 0] = await one(`select count(*), max(rowid) from (${stretch})`);
    await connection.execute(`update ${table} set ${set} where rowid > ${last} and rowid <= ${end}`, []);
    last = end;
    done += rows;
    counted(done, total);
  }
}
