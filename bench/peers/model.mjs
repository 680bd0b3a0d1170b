// An OpenAI-compatible server that does no work: a whole answer at once, or a stream of one token every 20 ms.
import { createServer } from "node:http";

const HEAD = { id: "chatcmpl-B9MBs8CjcvOU2jLn4n570S5qMJKcT", created: 1741569952, model: "small-2027-01-01" };
const usage = { prompt_tokens: 19, completion_tokens: 10, total_tokens: 29 };
const message = { role: "assistant", content: "Sunlight scatters off the air, and blue light most of all." };
const WHOLE = JSON.stringify({ ...HEAD, object: "chat.completion", choices: [{ index: 0, message }], usage });

/** @param {object} members */
const event = (members) => `data: ${JSON.stringify({ ...HEAD, object: "chat.completion.chunk", ...members })}\n\n`;
const TOKEN = event({ choices: [{ index: 0, delta: { content: " blue" }, logprobs: null, finish_reason: null }] });
const END = `${event({ choices: [], usage })}data: [DONE]\n\n`;

let answers = 0;

createServer((request, response) => {
  if (request.method !== "POST") return void response.end(`${answers}`);
  let body = "";
  request.on("data", (chunk) => {
    body += chunk;
  });
  request.on("end", () => {
    const { stream, max_tokens } = JSON.parse(body);
    answers += 1;
    response.setHeader("content-type", stream ? "text/event-stream" : "application/json");
    if (!stream) return void response.end(WHOLE);
    response.write(TOKEN);
    let left = max_tokens - 1;
    const timer = setInterval(() => (left-- > 0 ? response.write(TOKEN) : response.end(END)), 20);
    response.on("close", () => clearInterval(timer));
  });
}).listen(Number(process.argv[2]), "127.0.0.1", () => console.log("Ready"));
