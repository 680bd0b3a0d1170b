import { parentPort, workerData } from "node:worker_threads";
import { connect } from "../../db/connection.ts";
import { migrate } from "../../db/migrate.ts";
import { type Invocation, rootCause } from "./protocol.ts";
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

// SQLite is synchronous, so a batch has ended by the time that the next message is delivered.
parentPort?.on("message", async (batch: Invocation[] | null) => {
  if (batch) return parentPort?.postMessage(await run(batch));
  await connection.close();
  parentPort?.close();
});
