// A thread that copies SQLite's log into the file shortly before the writer would. Only the writer's own checkpoint
// lets a busy log start over, and calls wait for it; this leaves it a few pages to copy rather than all of them.
import { parentPort, workerData } from "node:worker_threads";
import Sqlite from "better-sqlite3";
import { CHECKPOINT_PAGES, DURABILITY_PRAGMAS } from "./sqlite-settings.ts";

const LOOK_EVERY_MS = 20;
/** Any earlier, and busy pages would be copied several times over. */
const FROM_PAGES = 0.8 * CHECKPOINT_PAGES;
const FEW_PAGES = 300;

const db = new Sqlite(workerData as string, { fileMustExist: true });
for (const pragma of DURABILITY_PRAGMAS) db.pragma(pragma);
const progress = db.prepare<[], { log: number; checkpointed: number }>("pragma wal_checkpoint(noop)");

const timer = setInterval(() => {
  try {
    const { log = 0, checkpointed = 0 } = progress.get() ?? {};
    // Past the writer's mark it must stand back, since only one of them can checkpoint at a time.
    if (log >= FROM_PAGES && log < CHECKPOINT_PAGES && log - checkpointed > FEW_PAGES)
      db.pragma("wal_checkpoint(passive)");
  } catch {
    // Whatever the fault is, a full disk say, the writer meets it too and reports it.
  }
}, LOOK_EVERY_MS);

parentPort?.once("message", () => {
  clearInterval(timer);
  db.close();
});
