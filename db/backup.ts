import Sqlite from "better-sqlite3";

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
