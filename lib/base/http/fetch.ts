import { PassThrough, Readable } from "node:stream";
import type { ReadableStream as NodeReadableStream } from "node:stream/web";
import { type Answer, fromWebHeaders, type Incoming, isBodiless, type Source, toWebHeaders } from "./message.ts";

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
    onHangUp: (listener) => request.signal.addEventListener("abort", listener),
  };
}

/** Destroying it hangs up. */
export function toReadable(source: Source): Readable {
  const out = new PassThrough().on("error", () => {});
  source.writeTo(out);
  return out;
}

export function toResponse({ status, headers, body }: Answer, method: string): Response {
  const init = { status, headers: toWebHeaders(headers) };
  if (method === "HEAD" || isBodiless(status)) {
    if (!(body instanceof Uint8Array)) toReadable(body).resume();
    return new Response(null, init);
  }
  return new Response((body instanceof Uint8Array ? body : Readable.toWeb(toReadable(body))) as BodyInit, init);
}
