import { Worker } from "node:worker_threads";
import type { Connection } from "../../db/connection.ts";
import type { CheckpointNews } from "../../db/drivers/sqlite-checkpoints.ts";
import { ASSISTED_CHECKPOINTS } from "../../db/drivers/sqlite-settings.ts";
import { KEEP_LOCKS } from "./thread.ts";

/**
 * Gives SQLite's writer a thread that does most of each checkpoint, and returns the way to stop it. The writer can do
 * without it, and meets any fault of the disk in its own next commit.
 */
export async function assistCheckpoints(
  writer: Connection,
  file: string,
  onCatchingUp: (isCatchingUp: boolean) => void,
): Promise<() => Promise<unknown>> {
  const run = async (statement: string) => writer.execute(statement, []);
  await run(ASSISTED_CHECKPOINTS.prepare);
  const worker = new Worker(new URL("checkpoints.js", import.meta.url), { workerData: file, ...KEEP_LOCKS })
    .on("message", (news: CheckpointNews) => {
      // No transaction is open at a message, since each ends in the turn of the event loop that began it.
      if (news === "caught up") run(ASSISTED_CHECKPOINTS.finish).catch(() => {});
      onCatchingUp(news === "catching up");
    })
    .on("error", () => onCatchingUp(false));
  const exited = new Promise((resolve) => worker.once("exit", resolve));
  return () => {
    worker.postMessage(null);
    return exited;
  };
}
