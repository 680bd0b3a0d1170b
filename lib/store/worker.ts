import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { connect } from "../../db/connection.ts";
import { assistCheckpoints } from "./checkpoints.ts";
import { LANES } from "./lanes.ts";
import { type Group, rootCause } from "./protocol.ts";
import { createRunner } from "./runner.ts";
import type { ThreadData } from "./thread.ts";
import { type BatchMessage, receivedBatch, sendableReplies } from "./wire.ts";

const { location, lane } = workerData as ThreadData;

// better-sqlite3's errors are not native errors, and would lose their message on the way to the other thread.
const connection = await connect(location, LANES[lane].access).catch((error) =>
  Promise.reject(new Error(rootCause(error))),
);
const run = createRunner(connection, lane);

const port = parentPort as MessagePort;

/** The batches that have not been run, in the order that they came. */
let waiting: ReturnType<typeof receivedBatch>[] = [];
let isScheduled = false;
/** A group whose batches must wait, and let the others pass. */
let heldBack: Group | null = null;

function holdBackLarge(isCatchingUp: boolean): void {
  heldBack = isCatchingUp ? "large" : null;
  schedule();
}

const stopCheckpoints =
  lane === "write" ? await assistCheckpoints(connection, location.file, holdBackLarge) : undefined;

function schedule(): void {
  if (isScheduled || waiting.length === 0) return;
  isScheduled = true;
  setImmediate(runWaiting);
}

/** Writes that came in during the last commit share the next, so the slower the disk, the more each commit carries. */
function takeJoined(): typeof waiting {
  const first = waiting.find(({ group }) => group !== heldBack);
  const joins = lane === "write" && first?.group !== "alone";
  const joined = waiting.filter((next) => next === first || (joins && next.group === first?.group));
  waiting = waiting.filter((next) => !joined.includes(next));
  return joined;
}

async function runWaiting(): Promise<void> {
  const joined = takeJoined();
  const replies = joined.length > 0 ? await run(joined.flatMap(({ batch }) => batch)) : [];
  for (const { id, batch } of joined) port.postMessage(...sendableReplies(id, batch, replies.splice(0, batch.length)));
  isScheduled = false;
  if (joined.length > 0) schedule();
}

async function close(): Promise<void> {
  await stopCheckpoints?.();
  await connection.close();
  port.close();
}

port.on("message", (batch: BatchMessage | null) => {
  // The null comes only once every batch has been answered.
  if (!batch) return void close();
  waiting.push(receivedBatch(batch));
  schedule();
});
