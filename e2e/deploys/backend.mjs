// A backend that knows nothing of duplicates. Usage: node backend.mjs PORT RUNS_FILE DRAIN_MS
import { appendFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const [port, runsFile, drainMs] = process.argv.slice(2);
let draining = false;

const server = createServer(async (request, response) => {
  if (request.url === "/healthz") return response.writeHead(draining ? 503 : 200).end();
  if (request.method !== "POST") return response.writeHead(404).end();
  const { n } = await json(request);
  // So that a kill finds some calls that have not run, and some that have.
  await sleep(40);
  appendFileSync(runsFile, `${JSON.stringify({ n, operationId: request.headers["idempotency-key"] })}\n`);
  await sleep(40);
  response.writeHead(201, { "content-type": "application/json" }).end(JSON.stringify({ n }));
}).listen(Number(port), "127.0.0.1", () => console.log("listening"));

process.on("SIGTERM", async () => {
  draining = true;
  await sleep(Number(drainMs));
  server.close(() => process.exit());
});
