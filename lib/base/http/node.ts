import type { IncomingMessage, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { finished } from "node:stream";
import { EMPTY } from "../util/bytes.ts";
import type { Answer, Incoming } from "./message.ts";

const UNREAD_MS = 30_000;
/** The same while other calls wait for the memory that the answer holds. */
const UNREAD_IN_THE_WAY_MS = 5000;

export type OwnedSocket = Socket & { owner?: string };

export function fromNode(request: IncomingMessage, response: ServerResponse): Incoming {
  const { socket, headers } = request;
  return {
    method: request.method ?? "GET",
    target: request.url ?? "/",
    headers,
    body: headers["content-length"] || headers["transfer-encoding"] ? request : null,
    address: socket.remoteAddress ?? null,
    secure: false,
    // Node ends its own side as soon as it has read the end of the client's, and destroys the socket later.
    hungUp: () => !socket.writable,
    onHangUp: (listener) => response.once("close", listener),
    headerLines: (name) => request.headersDistinct[name],
    isFirstOnConnection: (socket as OwnedSocket).owner === undefined,
    belongsTo: (owner) => {
      (socket as OwnedSocket).owner = owner;
    },
    delivered: (isInTheWay) => untilRead(response, isInTheWay),
  };
}

function untilRead(response: ServerResponse, isInTheWay: () => boolean): Promise<unknown> {
  let idleSince = 0;
  let lastTimeout = Number.NEGATIVE_INFINITY;
  response.setTimeout(UNREAD_IN_THE_WAY_MS, () => {
    const now = performance.now();
    // Node puts a timeout off by a whole period whenever some of the answer has left.
    if (now - lastTimeout > 1.5 * UNREAD_IN_THE_WAY_MS) idleSince = now - UNREAD_IN_THE_WAY_MS;
    lastTimeout = now;
    if (now - idleSince >= UNREAD_MS || isInTheWay()) response.destroy();
    else response.setTimeout(UNREAD_IN_THE_WAY_MS);
  });
  return new Promise((resolve) => (response.req.socket.destroyed ? resolve(undefined) : finished(response, resolve)));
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
