// Empty BullMQ jobs, submitted over bare node:http with no authentication, limit, validation or log.
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { Queue, Worker } from "bullmq";
import { Redis } from "ioredis";
import { JOB_CONCURRENCY } from "../work.mjs";

const connect = () => new Redis(process.env.REDIS_URL ?? "", { maxRetriesPerRequest: null });
const queue = new Queue("reports", { connection: connect() });
const worker = new Worker("reports", async () => ({}), { connection: connect(), concurrency: JOB_CONCURRENCY });
await Promise.all([queue.waitUntilReady(), worker.waitUntilReady()]);

createServer(async (request, response) => {
  if (request.url === "/stored") return void response.end(`${await queue.getCompletedCount()}`);
  try {
    // A job's ID is BullMQ's idempotency key.
    const jobId = String(request.headers["idempotency-key"]);
    const job = await queue.add("report", JSON.parse(await text(request)), { jobId });
    response.statusCode = 202;
    response.end(JSON.stringify({ id: job.id }));
  } catch (error) {
    response.statusCode = 500;
    response.end(String(error));
  }
}).listen(Number(process.argv[2]), "127.0.0.1", () => console.log("Ready"));
