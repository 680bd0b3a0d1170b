// SQLite commits to a write-ahead log, and a checkpoint copies that log into the store's file. Under steady writes the
// log can start again from empty only after a checkpoint by the writer itself, and calls wait for that one. So this
// thread copies all but the last few pages, and then tells the writer to copy the rest.
import { fdatasyncSync, openSync } from "node:fs";
import { parentPort, workerData } from "node:worker_threads";
import Sqlite from "better-sqlite3";
import { ASSISTED_CHECKPOINTS, DURABILITY_PRAGMAS } from "./sqlite-settings.ts";

const LOOK_EVERY_MS = 20;
/** Calls add to the log while a pass copies it. A second pass is shorter, and so leaves less for the writer. */
const MAX_PASSES = 2;
const FEW_PAGES = 500;

const db = new Sqlite(workerData as string, { fileMustExist: true });
for (const pragma of DURABILITY_PRAGMAS) db.pragma(pragma);
const progress = db.prepare<[], { log: number; checkpointed: number }>("pragma wal_checkpoint(noop)");

// SQLite flushes the file to disk only in a checkpoint that reaches the log's end, which would be the writer's. So this
// thread flushes through a descriptor of its own. If that fails, Linux tells SQLite's descriptor too. It is never
// closed, because closing any descriptor of a file drops all of the process's locks on that file.
const descriptor = process.platform === "linux" ? openSync(workerData as string, "r") : undefined;

/** From the end of the first copy, large bodies wait: they can fill the log as fast as it is copied. */
export type CheckpointNews = "catching up" | "caught up" | "failed";

const tell = (news: CheckpointNews) => parentPort?.postMessage(news);

function look(): { log: number; uncopied: number } {
  const { log = 0, checkpointed = 0 } = progress.get() ?? {};
  return { log, uncopied: log - checkpointed };
}

function checkpoint(): void {
  const { log, uncopied } = look();
  if (log < ASSISTED_CHECKPOINTS.fromPages || uncopied === 0) return;
  for (let pass = 0; pass < MAX_PASSES && look().uncopied > FEW_PAGES; pass++) {
    db.pragma("wal_checkpoint(passive)");
    tell("catching up");
    if (descriptor !== undefined) fdatasyncSync(descriptor);
  }
  tell("caught up");
}

const timer = setInterval(() => {
  try {
    checkpoint();
  } catch {
    // Whatever the fault is, a full disk say, the writer meets it too and reports it.
    tell("failed");
  }
  // A whole interval must pass before the next look, so that the writer has done its part by then.
  timer.refresh();
}, LOOK_EVERY_MS);

parentPort?.once("message", () => {
  clearInterval(timer);
  db.close();
});
