import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { connect } from "../../db/connection.ts";
import { assistCheckpoints } from "./checkpoints.ts";
import { LANES } from "./lanes.ts";
import { rootCause } from "./protocol.ts";
import { createRunner } from "./runner.ts";
import type { ThreadData } from "./thread.ts";
import { type BatchMessage, receivedBatch, sendableReplies } from "./wire.ts";

const { location, lane } = workerData as ThreadData;

// better-sqlite3's errors are not native errors, and would lose their message on the way to the other thread.
const connection = await connect(location, LANES[lane].access).catch((error) =>
  Promise.reject(new Error(rootCause(error))),
);
const run = createRunner(connection, lane);

const stopCheckpoints = lane === "write" ? await assistCheckpoints(connection, location.file) : undefined;
const port = parentPort as MessagePort;

/** The batches that have not been answered, in order. */
const waiting: ReturnType<typeof receivedBatch>[] = [];

/** Writes that came in during the last commit share the next, so the slower the disk, the more each commit carries. */
function countJoined(): number {
  const group = waiting[0]?.group;
  if (lane !== "write" || group === "alone") return 1;
  const other = waiting.findIndex((next) => next.group !== group);
  return other < 0 ? waiting.length : other;
}

async function runWaiting(): Promise<void> {
  const batches = waiting.slice(0, countJoined()).map(({ batch }) => batch);
  const replies = await run(batches.flat());
  for (const batch of batches) port.postMessage(...sendableReplies(batch, replies.splice(0, batch.length)));
  waiting.splice(0, batches.length);
  if (waiting.length > 0) setImmediate(runWaiting);
}

async function close(): Promise<void> {
  await stopCheckpoints?.();
  await connection.close();
  port.close();
}

port.on("message", (batch: BatchMessage | null) => {
  // The null comes only once every batch has been answered.
  if (!batch) void close();
  else if (waiting.push(receivedBatch(batch)) === 1) setImmediate(runWaiting);
});
