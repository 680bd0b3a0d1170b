import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { Lane, Location } from "../../db/connection.ts";
import { wireFor } from "./packing.ts";
import { type Executor, type Reply, rootCause } from "./protocol.ts";

export interface ThreadData {
  location: Location & { dialect: "sqlite" };
  lane: Lane;
}

/** Runs batches on a worker thread, which starts with the first batch, and again if it dies. */
export function createThread(script: URL, workerData: ThreadData): { execute: Executor; close(): Promise<void> } {
  const pending: { size: number; resolve(replies: Reply[]): void }[] = [];
  const { pack, unpack } = wireFor(workerData.lane);
  let worker: Worker | undefined;

  function start(): Worker {
    let error = "The store's thread stopped";
    // Closing a descriptor of the store's file would drop the process's locks on it. Nested threads inherit this.
    return new Worker(script, { workerData, trackUnmanagedFds: false })
      .on("message", (replies) => pending.shift()?.resolve(unpack(replies) as Reply[]))
      .on("error", (cause) => {
        error = rootCause(cause);
      })
      .on("exit", () => {
        worker = undefined;
        for (const { size, resolve } of pending.splice(0)) resolve(Array(size).fill({ error, inDoubt: true }));
      });
  }

  return {
    execute: (batch) =>
      new Promise<Reply[]>((resolve) => {
        worker ??= start();
        worker.postMessage(pack(batch));
        pending.push({ size: batch.length, resolve });
      }).catch((unsent) => batch.map(() => ({ error: rootCause(unsent), inDoubt: false }))),
    async close() {
      if (!worker) return;
      worker.postMessage(null);
      await once(worker, "exit");
    },
  };
}
