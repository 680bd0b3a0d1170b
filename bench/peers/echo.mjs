// Bare node:http: the ceiling, and the upstream of the cases that forward. It counts each POST as stored.
import { createServer } from "node:http";

let posts = 0;

createServer((request, response) => {
  response.setHeader("content-type", "application/json");
  if (request.method === "GET") return void response.end(request.url === "/stored" ? `${posts}` : '{"status":"ok"}');

  /** @type {Buffer[]} */
  const chunks = [];
  request.on("data", (chunk) => chunks.push(chunk));
  request.on("end", () => {
    posts += 1;
    response.statusCode = 201;
    response.end(Buffer.concat(chunks));
  });
}).listen(Number(process.argv[2]), "127.0.0.1", () => console.log("Ready"));
