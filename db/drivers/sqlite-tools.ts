// What is done to a SQLite file as a whole, on a connection of its own.
import { existsSync } from "node:fs";
import Sqlite from "better-sqlite3";

/** Opens a SQLite file so that nothing else can. Undefined if something else has it open. */
export function openAlone(file: string): Sqlite.Database | undefined {
  // Of two processes that ask at the same moment, one must wait for the other to give up.
  const db = new Sqlite(file, { timeout: 250 });
  try {
    // In WAL mode every connection holds a shared lock on the file for as long as it is open.
    db.pragma("locking_mode = EXCLUSIVE");
    db.exec("begin exclusive");
    return db;
  } catch (error) {
    db.close();
    if ((error as { code?: string }).code === "SQLITE_BUSY") return undefined;
    throw error;
  }
}

/** Whether a store has an earlier format than `latest`, and another program has it open. */
export function isOlderAndInUse(file: string, latest: number): boolean {
  const format = existsSync(file) ? formatOf(file) : 0;
  return format > 0 && format < latest && openAlone(file)?.close() === undefined;
}

function formatOf(file: string): number {
  const db = new Sqlite(file, { readonly: true, timeout: 10_000 });
  try {
    if (!db.prepare("select 1 from sqlite_schema where name = 'oncegate_migrations'").get()) return 0;
    return db.prepare<[], number>("select count(*) from oncegate_migrations").pluck().get() ?? 0;
  } finally {
    db.close();
  }
}

/** Writes one snapshot of a store that may be in use. Unlike SQLite's backup API, this never restarts under writes. */
export function backUp(file: string, to: string): void {
  const db = new Sqlite(file, { readonly: true, fileMustExist: true });
  try {
    db.pragma("synchronous = FULL");
    db.prepare("vacuum into ?").run(to);
  } finally {
    db.close();
  }
}
