// The body thread. It is given one task at a time.
import { constants, setPriority } from "node:os";
import { parentPort } from "node:worker_threads";
import { doTask, type TaskArgs, type TaskName } from "./tasks.ts";

try {
  // Where cores are few, small calls go first. Only on Linux does this apply to one thread, and not to the process.
  if (process.platform === "linux") setPriority(constants.priority.PRIORITY_BELOW_NORMAL);
} catch {
  // The process has a lower priority already, or a sandbox forbids it.
}

/** These are handed over, so that the request thread copies nothing. Short ones lie in a pool, which must stay here. */
function buffersIn(value: unknown): ArrayBuffer[] {
  if (ArrayBuffer.isView(value)) return value.byteLength >= Buffer.poolSize ? [value.buffer as ArrayBuffer] : [];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(buffersIn) : [];
}

parentPort?.on("message", async ([name, args]: [TaskName, TaskArgs<TaskName>]) => {
  const result = await doTask(name, args);
  parentPort?.postMessage(result, buffersIn(result));
});
