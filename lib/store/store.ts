import { type Connection, connect, type Location } from "../../db/connection.ts";
import type { Progress } from "../../db/migrate.ts";
import type { Queries } from "../../db/session.ts";
import { CATALOG } from "./catalog.ts";
import { LANES, type Lane } from "./lanes.ts";
import { type Executor, type Hints, StoreError } from "./protocol.ts";
import { Queue, type QueueOptions } from "./queue.ts";
import { createRunner } from "./runner.ts";
import { groupOfWrite, SIZES } from "./sizes.ts";
import { createThread, type ThreadData } from "./thread.ts";
import { connectUpgraded } from "./upgrade.ts";

type Remote<Commands> = {
  [Name in keyof Commands]: Commands[Name] extends (q: Queries, ...args: infer Args) => infer Result
    ? (...args: Args) => Promise<Awaited<Result>>
    : never;
};

/** The catalog, callable from the request thread. A call rejects only with a StoreError. */
export type Store = { [Name in Lane]: Remote<(typeof CATALOG)[Name]> } & { close(): Promise<void> };

/** What runs one lane's batches. */
interface Pool extends QueueOptions {
  close(): Promise<unknown>;
}

/**
 * Opens the store, and upgrades it if need be. With `workerScript`, SQLite gets threads for each lane, so that neither a slow disk
 * nor a slow report stalls traffic.
 */
export async function openStore(location: Location, workerScript?: URL, progress?: Progress): Promise<Store> {
  const upgraded = await connectUpgraded(location, progress);
  const pools: Pool[] = [];
  const queues: Queue[] = [];

  async function open<Name extends Lane>(lane: Name) {
    const pool =
      workerScript && location.dialect === "sqlite"
        ? await onThreads(location, lane, workerScript).finally(() => lane === "write" && upgraded.close())
        : onThisThread(lane, lane === "write" ? [upgraded] : await connectReaders(location, lane));
    const queue = new Queue({ ...pool, keepOneFree: LANES[lane].slow });
    pools.push(pool);
    queues.push(queue);
    const calls = Object.keys(CATALOG[lane]).map((name) => [name, sender(queue, lane, name)]);
    return Object.fromEntries(calls) as Remote<(typeof CATALOG)[Name]>;
  }

  return {
    write: await open("write"),
    read: await open("read"),
    scan: await open("scan"),
    lookup: await open("lookup"),
    report: await open("report"),
    async close() {
      await Promise.all(queues.map((queue) => queue.close()));
      // The writer closes last, since SQLite's last connection folds the log into the file.
      await Promise.all(pools.slice(1).map((pool) => pool.close()));
      await pools[0]?.close();
    },
  };
}

function sender(queue: Queue, lane: Lane, name: string) {
  if (lane !== "write") return (args: Hints = {}) => queue.push(name, args, LANES[lane].slow ? "alone" : "shared", 0);
  const sizeOf = SIZES[name as keyof typeof SIZES] as ((args: Hints) => number) | undefined;
  return (args: Hints = {}) => {
    const bytes = sizeOf ? sizeOf(args) : 0;
    return queue.push(name, args, groupOfWrite(args, bytes), bytes);
  };
}

function connectReaders(location: Location, lane: Lane): Promise<Connection[]> {
  const length = location.dialect === "postgres" ? LANES[lane].connections : 1;
  return Promise.all(Array.from({ length }, () => connect(location, LANES[lane].access)));
}

function onThisThread(lane: Lane, connections: Connection[]): Pool {
  const close = () => Promise.all(connections.map((connection) => connection.close()));
  const executors = connections.map((connection) => createRunner(connection, lane));
  return { executors, batchSize: lane === "write" ? 256 : 16, close };
}

async function onThreads(location: ThreadData["location"], lane: Lane, script: URL): Promise<Pool> {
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
