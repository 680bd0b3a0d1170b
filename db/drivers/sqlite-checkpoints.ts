// A thread that copies SQLite's log into the file. Only the writer's own checkpoint lets a busy log start over, and
// calls wait for it. So this does all but the last few pages, and then tells the writer to finish.
import { fdatasyncSync, openSync } from "node:fs";
import { parentPort, workerData } from "node:worker_threads";
import Sqlite from "better-sqlite3";
import { ASSISTED_CHECKPOINTS, DURABILITY_PRAGMAS } from "./sqlite-settings.ts";

const LOOK_EVERY_MS = 20;
/** The log grows during each pass, though by less each time. */
const MAX_PASSES = 2;
const FEW_PAGES = 500;

const db = new Sqlite(workerData as string, { fileMustExist: true });
for (const pragma of DURABILITY_PRAGMAS) db.pragma(pragma);
const progress = db.prepare<[], { log: number; checkpointed: number }>("pragma wal_checkpoint(noop)");

// SQLite flushes the file only on reaching the log's end, which would leave that wait to the writer. Linux reports a
// failed flush to SQLite's descriptor too. This one is never closed, since that would drop the process's locks.
const descriptor = process.platform === "linux" ? openSync(workerData as string, "r") : undefined;

function look(): { log: number; uncopied: number } {
  const { log = 0, checkpointed = 0 } = progress.get() ?? {};
  return { log, uncopied: log - checkpointed };
}

function checkpoint(): void {
  const { log, uncopied } = look();
  if (log < ASSISTED_CHECKPOINTS.fromPages || uncopied === 0) return;
  for (let pass = 0; pass < MAX_PASSES && look().uncopied > FEW_PAGES; pass++) {
    db.pragma("wal_checkpoint(passive)");
    if (descriptor !== undefined) fdatasyncSync(descriptor);
  }
  parentPort?.postMessage(null);
}

const timer = setInterval(() => {
  try {
    checkpoint();
  } catch {
    // Whatever the fault is, a full disk say, the writer meets it too and reports it.
  }
  // The writer needs a moment to finish.
  timer.refresh();
}, LOOK_EVERY_MS);

parentPort?.once("message", () => {
  clearInterval(timer);
  db.close();
});
