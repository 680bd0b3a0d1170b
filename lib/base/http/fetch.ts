import { Readable } from "node:stream";
import type { ReadableStream as NodeReadableStream } from "node:stream/web";
import { type Answer, fromWebHeaders, type Incoming, isBodiless, toWebHeaders } from "./message.ts";

export const fromWebStream = (stream: ReadableStream) => Readable.fromWeb(stream as NodeReadableStream);

export function fromFetch(request: Request): Incoming {
  const url = new URL(request.url);
  return {
    method: request.method,
    target: url.pathname + url.search,
    headers: { host: url.host, ...fromWebHeaders(request.headers) },
    body: request.body && fromWebStream(request.body),
    address: null,
    secure: url.protocol === "https:",
    hungUp: () => request.signal.aborted,
  };
}

export function toResponse({ status, headers, body }: Answer, method: string): Response {
  const init = { status, headers: toWebHeaders(headers) };
  if (method === "HEAD" || isBodiless(status)) {
    if (body instanceof Readable) body.resume();
    return new Response(null, init);
  }
  return new Response((body instanceof Readable ? Readable.toWeb(body) : body) as BodyInit, init);
}
