import { type ServerResponse, STATUS_CODES } from "node:http";
import type { Socket } from "node:net";
import { Problem } from "../base/contracts/problem.ts";
import { handle } from "../gateway/pipeline.ts";
import type { Runtime } from "../runtime/runtime.ts";

export const MAX_HEADER_BYTES = 32 * 1024;

function problemOf({ code, message }: NodeJS.ErrnoException): Problem {
  const refuse = (status: number, text: string) => Problem.own(status, "validation_error", text);
  if (code === "HPE_HEADER_OVERFLOW")
    return refuse(431, `The URL and headers are over the limit of ${MAX_HEADER_BYTES} bytes.`);
  if (code === "ERR_HTTP_REQUEST_TIMEOUT") return refuse(408, "The request took too long to arrive.");
  return refuse(400, `This is not valid HTTP. ${message}`);
}

/** Answers what Node's parser refuses, so that it too gets a request ID and a log row. */
export async function answerClientError(runtime: Runtime, error: NodeJS.ErrnoException, socket: Socket): Promise<void> {
  const begun = () => (socket as { _httpMessage?: ServerResponse })._httpMessage?.headersSent;
  // The parser reports each further chunk of a request that it has given up on.
  if (socket.writableEnded) return;
  const gone = error.code === "ECONNRESET" || error.code === "HPE_INVALID_EOF_STATE" || socket.bytesRead === 0;
  if (gone || !socket.writable || begun()) return void socket.destroy();

  const address = socket.remoteAddress ?? null;
  const incoming = { method: "-", target: "/", headers: {}, body: null, address, secure: false, hungUp: () => false };
  const { status, headers, body } = await handle(runtime, incoming, { path: "/", search: "" }, problemOf(error));
  if (!socket.writable || begun()) return;
  const lines = Object.entries({ ...headers, connection: "close" }).map(([name, value]) => `${name}: ${value}\r\n`);
  socket.write(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${lines.join("")}\r\n`);
  socket.end(body as Uint8Array);
  setTimeout(() => socket.destroy(), 1000).unref();
}
