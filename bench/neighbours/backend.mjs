// The backend of the neighbours' cases, and their webhook receiver. It counts the priced calls that it has carried out.
// Calls to …/hang get no answer until /release is called.
import { createServer } from "node:http";
import { pipeline } from "node:stream";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { LARGE_RESULT, SLOW_MS } from "./sizes.mjs";

const usage = { prompt_tokens: 1, completion_tokens: 0 };
const embedding = Array.from({ length: 1536 }, (_, i) => Math.sin(i));
const event = (/** @type {object} */ value) => `data: ${JSON.stringify(value)}\n\n`;
const word = event({ id: "chat", choices: [{ index: 0, delta: { content: "word " }, finish_reason: null }] });

/** By the last segment of the path. Any other call gets an empty object. @type {Record<string, Buffer>} */
const ANSWERS = {
  large: Buffer.from(JSON.stringify(LARGE_RESULT)),
  usage: Buffer.from(JSON.stringify({ usage })),
  embeddings: Buffer.from(JSON.stringify({ data: Array(320).fill({ embedding }), usage })),
  events: Buffer.from(`${word.repeat(8000)}${event({ choices: [], usage })}data: [DONE]\n\n`),
};
const EMPTY_OBJECT = Buffer.from("{}");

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

async function* piecesOf(/** @type {Buffer} */ body) {
  for (let at = 0; at < body.length; at += PIECE_BYTES) {
    await nextTurn();
    yield body.subarray(at, at + PIECE_BYTES);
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
    const how = url.slice(url.lastIndexOf("/") + 1);
    if (how === "hang" && hanging) return void hanging.push(response);
    if (how === "refused") return void response.writeHead(422).end();
    if (how === "slow") await sleep(SLOW_MS);
    if (/^\/(forwarded|priced|compared|metered)\//.test(url)) runs++;
    const body = ANSWERS[how] ?? EMPTY_OBJECT;
    const type = how === "events" ? "text/event-stream" : "application/json";
    response.writeHead(200, { "content-type": type, "content-length": body.length });
    if (body.length > PIECE_BYTES) pipeline(piecesOf(body), response, () => {});
    else response.end(body);
  });
}).listen({ port: Number(process.argv[2]), host: "127.0.0.1", backlog: 8192 }, () => console.log("Ready"));
