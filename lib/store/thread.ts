import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { Lane, Location } from "../../db/connection.ts";
import { type Executor, type Reply, rootCause } from "./protocol.ts";

export interface ThreadData {
  location: Location;
  lane: Lane;
}

/** Runs batches on a worker thread, which starts with the first batch, and again if it dies. */
export function createThread(script: URL, workerData: ThreadData): { execute: Executor; close(): Promise<void> } {
  const pending: { size: number; resolve(replies: Reply[]): void }[] = [];
  let worker: Worker | undefined;

  function start(): Worker {
    let error = "The store's thread stopped";
    return new Worker(script, { workerData })
      .on("message", (replies: Reply[]) => pending.shift()?.resolve(replies))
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
      new Promise((resolve) => {
        worker ??= start();
        worker.postMessage(batch);
        pending.push({ size: batch.length, resolve });
      }),
    async close() {
      if (!worker) return;
      worker.postMessage(null);
      await once(worker, "exit");
    },
  };
}

/** Returns the way to stop it. The writer can do without this thread, so its death is no fault. */
export function startCheckpoints(script: URL, file: string): () => Promise<unknown> {
  const worker = new Worker(script, { workerData: file }).on("error", () => {});
  const exited = new Promise((resolve) => worker.once("exit", resolve));
  return () => {
    worker.postMessage(null);
    return exited;
  };
}
