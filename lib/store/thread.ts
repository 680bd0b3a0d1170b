import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { Location } from "../../db/connection.ts";
import { PART_BYTES } from "../../db/large-body.ts";
import type { Lane } from "./lanes.ts";
import { type Executor, type Group, type Invocation, type Reply, rootCause } from "./protocol.ts";
import { type RepliesMessage, receivedReplies, sendableBatch } from "./wire.ts";

export interface ThreadData {
  location: Location & { dialect: "sqlite" };
  lane: Lane;
}

/**
 * For every thread that opens the store's file; a nested one does not inherit it. When a thread ends, Node would close
 * the descriptors that it opened, and closing any descriptor of a file drops all of the process's locks on that file.
 */
export const KEEP_LOCKS = { trackUnmanagedFds: false };

/** Runs batches on a worker thread, which starts with the first batch, and again if it dies. */
export function createThread(script: URL, workerData: ThreadData): { execute: Executor; close(): Promise<void> } {
  let pending: { id: number; size: number; lent: SharedArrayBuffer[]; resolve(replies: Reply[]): void }[] = [];
  /** For large bodies' parts. The queue bounds the bytes in flight, and so how many of these there can be. */
  const spare: SharedArrayBuffer[] = [];
  let worker: Worker | undefined;
  let sent = 0;

  function start(): Worker {
    let error = "The store's thread stopped";
    return new Worker(script, { workerData, ...KEEP_LOCKS })
      .on("message", (replies: RepliesMessage) => {
        const answered = pending.find(({ id }) => id === replies[0]);
        pending = pending.filter((batch) => batch !== answered);
        spare.push(...(answered?.lent ?? []));
        answered?.resolve(receivedReplies(replies));
      })
      .on("error", (cause) => {
        error = rootCause(cause);
      })
      .on("exit", () => {
        worker = undefined;
        const failure: Reply = { error, inDoubt: true, lasting: false };
        for (const { size, resolve } of pending.splice(0)) resolve(Array(size).fill(failure));
      });
  }

  function execute(batch: Invocation[], group: Group = "alone"): Promise<Reply[]> {
    try {
      worker ??= start();
      const lent: SharedArrayBuffer[] = [];
      const lend = () => {
        const buffer = spare.pop() ?? new SharedArrayBuffer(PART_BYTES);
        lent.push(buffer);
        return buffer;
      };
      const id = sent++;
      worker.postMessage(sendableBatch(id, batch, group, lend));
      return new Promise((resolve) => pending.push({ id, size: batch.length, lent, resolve }));
    } catch (error) {
      // Either no thread could start, or one command holds a value that cannot be sent, and then it alone fails.
      const lasting = worker !== undefined;
      if (batch.length === 1) return Promise.resolve([{ error: rootCause(error), inDoubt: false, lasting }]);
      return Promise.all(batch.map((invocation) => execute([invocation], group))).then((replies) => replies.flat());
    }
  }

  return {
    execute,
    async close() {
      if (!worker) return;
      worker.postMessage(null);
      await once(worker, "exit");
    },
  };
}
