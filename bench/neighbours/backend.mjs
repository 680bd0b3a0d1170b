// The backend of the neighbours' cases, and their webhook receiver. It counts the priced calls that it has carried out.
// Calls to …/hang get no answer until /release is called.
import { createServer } from "node:http";
import { pipeline } from "node:stream";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { LARGE_RESULT, SLOW_MS } from "./sizes.mjs";

const large = Buffer.from(JSON.stringify(LARGE_RESULT));
let runs = 0;
/** @type {import("node:http").ServerResponse[] | null} */
let hanging = [];

const PIECE_BYTES = 256 * 1024;
let lastPiece = Promise.resolve();

/** One piece of all large bodies moves in each turn of the loop, or the neighbour would be waiting for this backend. */
function nextTurn() {
  lastPiece = lastPiece.then(() => setImmediate());
  return lastPiece;
}

async function* piecesOfLarge() {
  for (let at = 0; at < large.length; at += PIECE_BYTES) {
    await nextTurn();
    yield large.subarray(at, at + PIECE_BYTES);
  }
}

createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
  const { url = "" } = request;
  if (url === "/runs") return void response.end(`${runs}`);
  if (url === "/release") {
    for (const waiting of hanging ?? []) waiting.end();
    hanging = null;
    return void response.end();
  }
  let received = 0;
  request.on("data", ({ length }) => {
    received += length;
    if (received % PIECE_BYTES >= length) return;
    request.pause();
    void nextTurn().then(() => request.resume());
  });
  request.on("end", async () => {
    if (url.endsWith("/hang") && hanging) return void hanging.push(response);
    if (url.endsWith("/refused")) return void response.writeHead(422).end();
    if (url.endsWith("/slow")) await sleep(SLOW_MS);
    if (url.startsWith("/forwarded/") || url.startsWith("/priced/")) runs++;
    const body = url.endsWith("/large") ? large : "{}";
    response.writeHead(200, { "content-type": "application/json", "content-length": body.length });
    if (body === large) pipeline(piecesOfLarge, response, () => {});
    else response.end(body);
  });
}).listen({ port: Number(process.argv[2]), host: "127.0.0.1", backlog: 8192 }, () => console.log("Ready"));
