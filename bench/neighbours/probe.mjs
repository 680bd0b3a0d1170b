// The neighbour, on a thread of its own so that the other customer's client does not delay it. It calls at a steady
// rate however slow the answers are, since a caller that waited for each would hide a stall behind one slow call.
import { randomUUID } from "node:crypto";
import { parentPort, workerData } from "node:worker_threads";
import { Pool } from "undici";

const EVERY_MS = 20;

/** @type {{ url: string, apiKey: string, bodyBytes: number }} */
const { url, apiKey, bodyBytes } = workerData;
const pool = new Pool(url, { headersTimeout: 30_000 });
const body = JSON.stringify({ note: "x".repeat(bodyBytes) });

async function call() {
  const began = performance.now();
  const headers = { "x-api-key": apiKey, "content-type": "application/json", "idempotency-key": randomUUID() };
  const status = await pool
    .request({ method: "POST", path: "/forwarded/small", headers, body })
    .then(({ statusCode, body }) => body.dump().then(() => statusCode))
    .catch(() => 0);
  return { ok: status === 200, ms: performance.now() - began };
}

for (let i = 0; i < 200; i++) await call();
/** @type {ReturnType<typeof call>[]} */
const calls = [];
const timer = setInterval(() => calls.push(call()), EVERY_MS);
parentPort?.postMessage("started");
parentPort?.once("message", async () => {
  clearInterval(timer);
  parentPort?.postMessage(await Promise.all(calls));
});
