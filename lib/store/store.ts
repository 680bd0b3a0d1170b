import { connect, type Location } from "../../db/connection.ts";
import type { Progress } from "../../db/migrate.ts";
import { BulkApart, type Pushing } from "./bulk-apart.ts";
import { CATALOG } from "./catalog.ts";
import { lockFolder } from "./folder-lock.ts";
import { LANES, type Lane } from "./lanes.ts";
import { connectReaders, onThisThread, onThreads, type Pool } from "./pools.ts";
import type { Hints } from "./protocol.ts";
import { Queue } from "./queue.ts";
import type { Remote } from "./remote.ts";
import { groupOfWrite, SIZES } from "./sizes.ts";
import { connectUpgraded } from "./upgrade.ts";
import { writingLargeBodies } from "./write-large.ts";

/** The catalog, callable from the request thread. A call rejects only with a StoreError. */
export type Store = { [Name in Lane]: Remote<(typeof CATALOG)[Name]> } & { close(): Promise<void> };

export interface StoreOptions {
  /** Gives SQLite threads for each lane, so that neither a slow disk nor a slow report stalls traffic. */
  workerScript?: URL;
  /** This process serves calls, which on SQLite only one may. */
  serving?: boolean;
  progress?: Progress;
}

/** Opens the store, and upgrades it if need be. */
export async function openStore(location: Location, options: StoreOptions = {}): Promise<Store> {
  const unlock = options.serving ? await lockFolder(location) : undefined;
  const store = await openLanes(location, options).catch((error) => {
    unlock?.();
    throw error;
  });
  return { ...store, close: () => store.close().finally(unlock) };
}

async function openLanes(location: Location, { workerScript, progress }: StoreOptions): Promise<Store> {
  const upgraded = await connectUpgraded(location, progress);
  const pools: Pool[] = [];
  const queues: Queue[] = [];

  function queueFor(pool: Pool, lane: Lane): Queue {
    const queue = new Queue({ ...pool, keepOneFree: LANES[lane].slow });
    pools.push(pool);
    queues.push(queue);
    return queue;
  }

  async function open<Name extends Lane>(lane: Name) {
    const pool =
      workerScript && location.dialect === "sqlite"
        ? await onThreads(location, lane, workerScript).finally(() => lane === "write" && upgraded.close())
        : onThisThread(lane, lane === "write" ? [upgraded] : await connectReaders(location, lane));
    let queue: Pushing = queueFor(pool, lane);
    // SQLite has only one writer.
    if (lane === "write" && location.dialect === "postgres")
      queue = new BulkApart(queue, queueFor(onThisThread(lane, [await connect(location, "write")]), lane));
    const calls = Object.keys(CATALOG[lane]).map((name) => [name, sender(queue, lane, name)]);
    return Object.fromEntries(calls) as Remote<(typeof CATALOG)[Name]>;
  }

  return {
    write: writingLargeBodies(await open("write")),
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

function sender(queue: Pushing, lane: Lane, name: string) {
  if (lane !== "write") return (args: Hints = {}) => queue.push(name, args, LANES[lane].slow ? "alone" : "shared", 0);
  const sizeOf = SIZES[name as keyof typeof SIZES] as ((args: Hints) => number) | undefined;
  return (args: Hints = {}) => {
    const bytes = sizeOf ? sizeOf(args) : 0;
    return queue.push(name, args, groupOfWrite(args, bytes), bytes);
  };
}
