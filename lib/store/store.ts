import { connect, type Lane, type Location } from "../../db/connection.ts";
import { migrate } from "../../db/migrate.ts";
import type { Queries } from "../../db/session.ts";
import { CATALOG } from "./catalog.ts";
import { type Executor, type Hints, StoreError } from "./protocol.ts";
import { Queue } from "./queue.ts";
import { createRunner } from "./runner.ts";
import { createThread, type ThreadData } from "./thread.ts";

type Remote<Commands> = {
  [Name in keyof Commands]: Commands[Name] extends (q: Queries, ...args: infer Args) => infer Result
    ? (...args: Args) => Promise<Awaited<Result>>
    : never;
};

/** The catalog, callable from the request thread. A call rejects only with a StoreError. */
export type Store = { [Name in Lane]: Remote<(typeof CATALOG)[Name]> } & { close(): Promise<void> };

interface Workforce {
  executors: Executor[];
  batchSize: number;
  close(): Promise<unknown>;
}

const POSTGRES_CONNECTIONS: Record<Lane, number> = { write: 1, read: 4, report: 2 };

/**
 * Opens and migrates the store. With `workerScript`, SQLite gets a thread for each lane, so that neither a slow disk
 * nor a slow report stalls traffic.
 */
export async function openStore(location: Location, workerScript?: URL): Promise<Store> {
  const hire = (lane: Lane) =>
    workerScript && location.dialect === "sqlite" ? onThread(location, lane, workerScript) : inline(location, lane);

  // The writer goes first, because it creates the file and the tables.
  const write = await hire("write");
  const workforces = { write, read: await hire("read"), report: await hire("report") };
  const queues: Queue[] = [];

  function remote<Name extends Lane>(lane: Name) {
    const queue = new Queue(workforces[lane].executors, workforces[lane].batchSize);
    queues.push(queue);
    const calls = Object.keys(CATALOG[lane]).map((name) => [name, (args: Hints = {}) => queue.push(name, args)]);
    return Object.fromEntries(calls) as Remote<(typeof CATALOG)[Name]>;
  }

  return {
    write: remote("write"),
    read: remote("read"),
    report: remote("report"),
    async close() {
      await Promise.all(queues.map((queue) => queue.close()));
      // The writer goes last, since SQLite's last connection folds the log into the file.
      await Promise.all([workforces.read.close(), workforces.report.close()]);
      await write.close();
    },
  };
}

async function inline(location: Location, lane: Lane): Promise<Workforce> {
  const count = location.dialect === "postgres" ? POSTGRES_CONNECTIONS[lane] : 1;
  const connections = await Promise.all(Array.from({ length: count }, () => connect(location, lane)));
  const close = () => Promise.all(connections.map((connection) => connection.close()));
  if (lane === "write") {
    await Promise.all(connections.map(migrate)).catch(async (error) => {
      await close();
      throw error;
    });
  }
  const batchSize = { write: 256, read: 16, report: 1 }[lane];
  return { executors: connections.map((connection) => createRunner(connection, lane)), batchSize, close };
}

async function onThread(location: ThreadData["location"], lane: Lane, script: URL): Promise<Workforce> {
  const { execute, close } = createThread(script, { location, lane });
  // With a second batch in flight, the thread has its next one at hand.
  if (lane !== "write") return { executors: [execute, execute], batchSize: lane === "read" ? 32 : 1, close };

  const [reply] = await execute([["ping", {}]]);
  if (reply && "error" in reply) throw new StoreError(reply.error);
  // Small batches leave early, and the writer joins all that it finds waiting.
  return { executors: Array(16).fill(execute), batchSize: 16, close };
}
