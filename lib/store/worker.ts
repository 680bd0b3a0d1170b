import { parentPort, workerData } from "node:worker_threads";
import { connect } from "../../db/connection.ts";
import { migrate } from "../../db/migrate.ts";
import type { Invocation } from "./protocol.ts";
import { createRunner } from "./runner.ts";
import type { ThreadData } from "./thread.ts";

const { location, lane } = workerData as ThreadData;
const connection = await connect(location, lane);
if (lane === "write") await migrate(connection);
const run = createRunner(connection, lane);

// SQLite is synchronous, so a batch has ended by the time that the next message is delivered.
parentPort?.on("message", async (batch: Invocation[] | null) => {
  if (batch) return parentPort?.postMessage(await run(batch));
  await connection.close();
  parentPort?.close();
});
