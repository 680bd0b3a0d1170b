import { constants, getPriority, setPriority } from "node:os";
// The body thread. It is given one task at a time.
import { parentPort } from "node:worker_threads";
import { type BodyTask, digestBody } from "./digest.ts";

// Where cores are few, small calls go first. Only on Linux does this apply to one thread, and not to the whole process.
if (process.platform === "linux") setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));

parentPort?.on("message", async (task: BodyTask) => parentPort?.postMessage(await digestBody(task)));
