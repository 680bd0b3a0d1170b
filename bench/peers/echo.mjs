// Bare node:http: the ceiling, and the upstream of the cases that forward. It counts each POST as stored.
import { randomBytes } from "node:crypto";
import { createServer } from "node:http";

let posts = 0;
/** A POST with `?bytes=N` gets that much of this in place of its own body. */
const FILE = randomBytes(8 * 2 ** 20);

createServer((request, response) => {
  response.setHeader("content-type", "application/json");
  if (request.method === "GET") return void response.end(request.url === "/stored" ? `${posts}` : '{"status":"ok"}');

  /** @type {Buffer[]} */
  const chunks = [];
  request.on("data", (chunk) => chunks.push(chunk));
  request.on("end", () => {
    posts += 1;
    response.statusCode = 201;
    const bytes = request.url?.split("?bytes=")[1];
    if (bytes) response.setHeader("content-type", "application/octet-stream");
    response.end(bytes ? FILE.subarray(0, Number(bytes)) : Buffer.concat(chunks));
  });
}).listen(Number(process.argv[2]), "127.0.0.1", () => console.log("Ready"));
