// The body thread. It is given one task at a time.
import { constants, setPriority } from "node:os";
import { parentPort } from "node:worker_threads";
import { type BodyTask, digestBody } from "./digest.ts";

try {
  // Where cores are few, small calls go first. Only on Linux does this apply to one thread, and not to the process.
  if (process.platform === "linux") setPriority(constants.priority.PRIORITY_BELOW_NORMAL);
} catch {
  // The process has a lower priority already, or a sandbox forbids it.
}

parentPort?.on("message", async (task: BodyTask) => parentPort?.postMessage(await digestBody(task)));
