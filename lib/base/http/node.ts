import type { IncomingMessage, ServerResponse } from "node:http";
import { finished } from "node:stream";
import type { Answer, Incoming } from "./message.ts";

const UNREAD_MS = 30_000;

export function fromNode(request: IncomingMessage, response: ServerResponse): Incoming {
  const { socket, headers } = request;
  return {
    method: request.method ?? "GET",
    target: request.url ?? "/",
    headers,
    body: headers["content-length"] || headers["transfer-encoding"] ? request : null,
    address: socket.remoteAddress ?? null,
    secure: false,
    hungUp: () => socket.destroyed,
    delivered: () =>
      new Promise((resolve) => {
        // With no listener, the timeout closes the socket of a client that has stopped reading.
        response.setTimeout(UNREAD_MS);
        if (socket.destroyed) resolve(undefined);
        else finished(response, resolve);
      }),
  };
}

export function sendToNode({ status, headers, body }: Answer, response: ServerResponse): void {
  response.writeHead(status, headers);
  if (body instanceof Uint8Array) return void response.end(body);
  response.flushHeaders();
  body.writeTo(response);
}
