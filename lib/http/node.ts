import type { IncomingMessage, ServerResponse } from "node:http";
import { pipeline } from "node:stream";
import type { Answer, Incoming } from "./message.ts";

export function fromNode(request: IncomingMessage): Incoming {
  const { socket, headers } = request;
  return {
    method: request.method ?? "GET",
    target: request.url ?? "/",
    headers,
    body: headers["content-length"] || headers["transfer-encoding"] ? request : null,
    address: socket.remoteAddress ?? null,
    secure: false,
    hungUp: () => socket.destroyed,
  };
}

export function sendToNode({ status, headers, body }: Answer, response: ServerResponse): void {
  response.writeHead(status, headers);
  if (body instanceof Uint8Array) return void response.end(body);
  response.flushHeaders();
  // A failure on either side destroys the other, which is all that there is to do about it.
  pipeline(body, response, () => {});
}
