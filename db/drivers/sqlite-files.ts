import type Sqlite from "better-sqlite3";
import type { Files } from "../connection.ts";

/** Writes wait meanwhile, so this is far less than a writer's usual patience. */
const READERS_WAIT_MS = 500;

/** Neither step can run inside a transaction, so each is handed to `afterCommit`. */
export function sqliteFiles(db: Sqlite.Database, afterCommit: (step: () => void) => void): Files {
  const setting = (name: string) => db.pragma(name, { simple: true }) as number;

  function emptyLog() {
    const usualWaitMs = setting("busy_timeout");
    db.pragma(`busy_timeout = ${READERS_WAIT_MS}`);
    try {
      if (setting("wal_checkpoint(truncate)") === 0) return;
      throw Object.assign(new Error("A reader is still using the write-ahead log"), { code: "SQLITE_BUSY" });
    } finally {
      db.pragma(`busy_timeout = ${usualWaitMs}`);
    }
  }

  return {
    compact(maxBytes) {
      // Only the pages in use are copied.
      if ((setting("page_count") - setting("freelist_count")) * setting("page_size") > maxBytes) return false;
      afterCommit(() => db.exec("vacuum"));
      return true;
    },
    emptyLog: () => afterCommit(emptyLog),
  };
}
