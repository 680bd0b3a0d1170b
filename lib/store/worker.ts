import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { connect } from "../../db/connection.ts";
import { migrate } from "../../db/migrate.ts";
import { assistCheckpoints } from "./checkpoints.ts";
import { wireFor } from "./packing.ts";
import { countSharing, type Invocation, rootCause } from "./protocol.ts";
import { createRunner } from "./runner.ts";
import type { ThreadData } from "./thread.ts";

const { location, lane } = workerData as ThreadData;

async function open() {
  const connection = await connect(location, lane);
  if (lane === "write") await migrate(connection);
  return connection;
}

// better-sqlite3's errors are no native errors, and would lose their message on the way to the other thread.
const connection = await open().catch((error) => Promise.reject(new Error(rootCause(error))));
const run = createRunner(connection, lane);

const stopCheckpoints = lane === "write" ? await assistCheckpoints(connection, location.file) : undefined;
const port = parentPort as MessagePort;
const { pack, unpack } = wireFor(lane);

/** The batches that have not been answered, in order. */
const waiting: Invocation[][] = [];

/** What came in during the last commit shares the next, so the slower the store, the more each commit carries. */
async function runWaiting(): Promise<void> {
  const batches = waiting.slice(0, lane === "write" ? countSharing(waiting, ([first]) => first) : 1);
  const replies = await run(batches.flat());
  for (const { length } of batches) port.postMessage(pack(replies.splice(0, length)));
  waiting.splice(0, batches.length);
  if (waiting.length > 0) setImmediate(runWaiting);
}

async function close(): Promise<void> {
  await stopCheckpoints?.();
  await connection.close();
  port.close();
}

port.on("message", (batch: unknown) => {
  // The null comes only once every batch has been answered.
  if (!batch) void close();
  else if (waiting.push(unpack(batch) as Invocation[]) === 1) setImmediate(runWaiting);
});
