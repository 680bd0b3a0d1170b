// The backend of the neighbours' cases, and their webhook receiver. It counts the priced calls that it has carried out.
// Calls to …/hang get no answer until /release is called.
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { LARGE_RESULT, SLOW_MS } from "./sizes.mjs";

const large = Buffer.from(JSON.stringify(LARGE_RESULT));
let runs = 0;
/** @type {import("node:http").ServerResponse[] | null} */
let hanging = [];

createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
  const { url = "" } = request;
  if (url === "/runs") return void response.end(`${runs}`);
  if (url === "/release") {
    for (const waiting of hanging ?? []) waiting.end();
    hanging = null;
    return void response.end();
  }
  request.resume().on("end", async () => {
    if (url.endsWith("/hang") && hanging) return void hanging.push(response);
    if (url.endsWith("/refused")) return void response.writeHead(422).end();
    if (url.endsWith("/slow")) await sleep(SLOW_MS);
    if (url.startsWith("/forwarded/") || url.startsWith("/priced/")) runs++;
    const body = url.endsWith("/large") ? large : "{}";
    response.writeHead(200, { "content-type": "application/json", "content-length": body.length }).end(body);
  });
}).listen({ port: Number(process.argv[2]), host: "127.0.0.1", backlog: 8192 }, () => console.log("Ready"));
