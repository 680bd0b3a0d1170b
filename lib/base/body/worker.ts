// The body thread. It is given one task at a time.
import { parentPort } from "node:worker_threads";
import { type BodyTask, digestBody } from "./digest.ts";

parentPort?.on("message", async (task: BodyTask) => parentPort?.postMessage(await digestBody(task)));
