import { type Connection, connect, type Location } from "../../db/connection.ts";
import { LANES, type Lane } from "./lanes.ts";
import { type Executor, StoreError } from "./protocol.ts";
import type { QueueOptions } from "./queue.ts";
import { createRunner } from "./runner.ts";
import { createThread, type ThreadData } from "./thread.ts";

/** What runs one lane's batches. */
export interface Pool extends QueueOptions {
  close(): Promise<unknown>;
}

export function connectReaders(location: Location, lane: Lane): Promise<Connection[]> {
  const length = location.dialect === "postgres" ? LANES[lane].connections : 1;
  return Promise.all(Array.from({ length }, () => connect(location, LANES[lane].access)));
}

export function onThisThread(lane: Lane, connections: Connection[]): Pool {
  const close = () => Promise.all(connections.map((connection) => connection.close()));
  const executors = connections.map((connection) => createRunner(connection, lane));
  return { executors, batchSize: lane === "write" ? 128 : 16, close };
}

export async function onThreads(location: ThreadData["location"], lane: Lane, script: URL): Promise<Pool> {
  const threads = Array.from({ length: LANES[lane].threads }, () => createThread(script, { location, lane }));
  const close = () => Promise.all(threads.map((thread) => thread.close()));
  const executors = threads.map(({ execute }) => execute);
  if (LANES[lane].slow) return { executors, batchSize: 1, close };

  const execute = executors[0] as Executor;
  // With a second batch in flight, the thread has its next one at hand.
  if (lane !== "write") return { executors: [execute, execute], batchSize: 32, close };

  const [reply] = await execute([["ping", {}]]);
  if (reply && "error" in reply) throw new StoreError(reply.error);
  // Small batches leave early, and the writer joins all that it finds waiting.
  return { executors: Array(16).fill(execute), batchSize: 16, close };
}
