import type { IncomingMessage, ServerResponse } from "node:http";
import { finished } from "node:stream";
import { EMPTY } from "../util/bytes.ts";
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
    onHangUp: (listener) => response.once("close", listener),
    headerLines: (name) => request.headersDistinct[name],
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
  if (headers["content-disposition"] && headers["content-length"]) {
    // Once Node knows the length it decodes this header as UTF-8, and then changes its bytes or refuses them.
    const { "content-length": length, ...others } = headers;
    response.writeHead(status, { ...others, "content-length": `${length}` });
  } else response.writeHead(status, headers);
  if (body instanceof Uint8Array) return void response.end(body);
  // An empty write sends the head byte for byte, where `flushHeaders` encodes it as UTF-8. A HEAD ignores writes.
  if (response.req.method === "HEAD") response.flushHeaders();
  else response.write(EMPTY);
  body.writeTo(response);
}
