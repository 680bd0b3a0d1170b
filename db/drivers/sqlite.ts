import { closeSync, existsSync, fsyncSync, openSync } from "node:fs";
import Sqlite from "better-sqlite3";
import { sql } from "drizzle-orm";
import { drizzle } from "drizzle-orm/sqlite-proxy";
import { LRUCache } from "lru-cache";
import type { Access, Connection, Database, Dialect, SqlColumn, Values, Write } from "../connection.ts";
import { sumDecimals } from "../decimals.ts";
import { sqliteFiles } from "./sqlite-files.ts";
import { tables } from "./sqlite-schema.ts";
import { WRITER_PRAGMAS } from "./sqlite-settings.ts";

const equal = (columns: SqlColumn[], joint: string) => columns.map(({ name }) => `${name} = ?`).join(joint);

const dialect: Dialect = {
  name: "sqlite",
  tables,
  // Drizzle reads `casing` only from the third argument, and `cache` only if there is a second, which runs batches.
  drizzle: (execute, cache) =>
    drizzle(
      async (text, params) => ({ rows: await execute(text, params) }),
      () => Promise.reject(new Error("Drizzle's batches are not used")),
      { casing: "snake_case", cache },
    ) as unknown as Database,
  // No lock is needed: a write transaction has the whole database to itself.
  select: (table, columns, key) => `select ${columns} from ${table} where ${equal(key, " and ")}`,
  insert: (table, columns) =>
    `insert into ${table} (${columns.map(({ name }) => name)}) values (${columns.map(() => "?")})`,
  update: (table, columns, key) => `update ${table} set ${equal(columns, ", ")} where ${equal(key, " and ")}`,
  contains: (text, part) => sql`instr(${text}, ${part}) > 0`,
  oneOf: (id, ids) =>
    sql`${id} in (select value from json_each(${sql.param(ids, { mapToDriverValue: JSON.stringify })}))`,
  addDecimals: (a, b) => `add_decimals(${a}, ${b})`,
  sumDecimals: (column) => sql`sum_decimals(group_concat(${column}))`,
  findTable: (name) => `select 1 from sqlite_schema where name = '${name}'`,
  clock: sql`null`,
};

/**
 * The files that a connection of this thread is writing to. SQLite waits for a lock by blocking the thread, so two
 * gateways embedded in one would otherwise wait for each other for good.
 */
const writing = new Map<string, Promise<void>>();

/** A killed process may leave a commit that is written but not flushed, and a replay must not rest on that. */
function flushLog(log: string): void {
  if (!existsSync(log)) return;
  // Closing a descriptor drops the process's locks on its file. That is safe here, since SQLite never locks the log.
  const descriptor = openSync(log, "r+");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

export function openSqlite(file: string, access: Access): Connection {
  // The timeout is how long a writer waits for another process's transaction, such as the CLI's.
  const db = new Sqlite(file, { readonly: access !== "write", timeout: 10_000 });
  if (access === "write") {
    for (const pragma of WRITER_PRAGMAS) db.pragma(pragma);
    flushLog(`${file}-wal`);
  }

  db.function("add_decimals", { deterministic: true }, (a: string, b: string) => sumDecimals([a, b]));
  db.function("sum_decimals", { deterministic: true }, (list: string | null) => sumDecimals(list?.split(",") ?? []));

  const statements = new LRUCache<string, Sqlite.Statement<Values, Values>>({
    max: 500,
    memoMethod(text) {
      const statement = db.prepare<Values, Values>(text);
      return statement.reader ? statement.raw() : statement;
    },
  });

  function executeEach(text: string, rows: Values[]): Values[] {
    const statement = statements.memo(text);
    const found: Values[] = [];
    for (const params of rows) {
      if (!statement.reader) statement.run(...params);
      else for (const row of statement.all(...params)) found.push(row);
    }
    return found;
  }

  function write(writes: Write[]): void {
    for (const [text, rows] of writes) executeEach(text, rows);
  }

  let version: unknown;
  let ended: (() => void) | undefined;
  const afterCommit: (() => void)[] = [];
  function end() {
    afterCommit.length = 0;
    if (!ended) return;
    writing.delete(file);
    ended();
    ended = undefined;
  }

  return {
    dialect,
    files: sqliteFiles(db, (step) => afterCommit.push(step)),
    executeEach,
    write,
    execute: (text, params) => executeEach(text, [params]),
    // better-sqlite3's own transaction helper refuses async callbacks.
    async begin() {
      if (access !== "write") return void statements.memo("begin").run();
      while (writing.has(file)) await writing.get(file);
      statements.memo("begin immediate").run();
      writing.set(
        file,
        new Promise((resolve) => {
          ended = resolve;
        }),
      );
      const lastVersion = version;
      // Another connection's commit changes this number, and our own does not.
      version = statements.memo("pragma data_version").get()?.[0];
      return version === lastVersion ? "unchanged" : undefined;
    },
    commit(writes = []) {
      write(writes);
      statements.memo("commit").run();
      for (const step of afterCommit) step();
      end();
    },
    rollback() {
      // Some errors, a full disk among them, have rolled back already.
      if (db.inTransaction) db.exec("rollback");
      end();
      return db.open;
    },
    lockSchema() {},
    close: () => void db.close(),
  };
}
