import { Readable } from "node:stream";
import { type Dispatcher, Pool } from "undici";
import type { Api } from "../../base/config/api.ts";
import { type Answer, type HeaderMap, isBodiless, isLive } from "../../base/http/message.ts";
import { EMPTY } from "../../base/util/bytes.ts";
import { KIB } from "../../base/util/units.ts";
import type { Attempt } from "../attempt.ts";
import { createConnector, MAX_HEAD_BYTES } from "./connector.ts";

export interface Outgoing {
  method: string;
  /** Path and query, relative to the upstream's URL. */
  target: string;
  headers: HeaderMap;
  body: Buffer | null;
  /** The answer is to be passed on as it arrives, however short it is. */
  stream?: boolean;
}

/** With `sent` false, not one byte was written, so the backend cannot have acted. */
export type Exchange = Answer<Readable> | { sent: boolean; error: Error };

/** An answer this short is gathered here, which spares it the cost of a stream. */
const SMALL_BYTES = 64 * KIB;

/** One backend, and the sockets to it. */
export class Upstream {
  readonly origin: string;
  /** Empty, or the path that every target goes under. */
  readonly basePath: string;
  readonly headers: HeaderMap;
  readonly preserveHost: boolean;
  /** The name for TLS, if undici must not take it from the `Host` header. */
  readonly #servername: string | undefined;
  readonly #pool: Pool;

  constructor({ url, headers, preserveHost }: NonNullable<Api["upstream"]>) {
    const { origin, hostname, pathname } = new URL(url);
    this.origin = origin;
    this.basePath = pathname.replace(/\/+$/, "");
    this.headers = headers;
    this.preserveHost = preserveHost;
    this.#servername = preserveHost ? hostname : undefined;
    this.#pool = new Pool(origin, {
      // We close an idle socket before common servers would: a reset on a reused one would hold a key for nothing.
      // Without the maximum, a server's Keep-Alive hint overrides the first setting.
      keepAliveTimeout: 1000,
      keepAliveMaxTimeout: 1000,
      connect: createConnector(hostname),
      // Routes have timeouts of their own.
      headersTimeout: 0,
      bodyTimeout: 0,
      maxHeaderSize: MAX_HEAD_BYTES,
      allowH2: false,
    });
  }

  /** Never rejects, follows no redirect, and returns as soon as the attempt is aborted. */
  send({ method, target, headers, body, stream = false }: Outgoing, attempt: Attempt): Promise<Exchange> {
    return new Promise((resolve) => {
      const receiver = new Receiver(method, stream, resolve);
      attempt.onAbort((reason) => receiver.abort(new Error(`The attempt was aborted: ${reason}`)));
      const options = {
        method,
        path: this.basePath + target,
        headers,
        body,
        idempotent: false,
        servername: this.#servername,
      };
      this.#pool.dispatch(options, receiver);
    });
  }

  close(): Promise<void> {
    return this.#pool.destroy();
  }
}

type Controller = Dispatcher.DispatchController;

class Receiver implements Dispatcher.DispatchHandler {
  readonly #method: string;
  readonly #live: boolean;
  readonly #resolve: (exchange: Exchange) => void;
  /** undici hands it over just before it writes the request to a connected socket. */
  #controller: Controller | undefined;
  #aborted: Error | undefined;
  #head: Omit<Answer, "body"> | undefined;
  readonly #chunks: Buffer[] = [];
  #stream: Readable | undefined;
  #ended = false;

  constructor(method: string, live: boolean, resolve: (exchange: Exchange) => void) {
    this.#method = method;
    this.#live = live;
    this.#resolve = resolve;
  }

  abort(error: Error): void {
    this.#aborted = error;
    if (!this.#controller) this.#resolve({ sent: false, error });
    else if (!this.#ended) this.#controller.abort(error);
  }

  onRequestStart(controller: Controller): void {
    if (this.#aborted) controller.abort(this.#aborted);
    else this.#controller = controller;
  }

  onResponseStart(controller: Controller, status: number, given: Partial<HeaderMap>): void {
    if (status < 200) return;
    const headers = given as HeaderMap;
    if (this.#method === "HEAD" || isBodiless(status)) {
      // At once, because undici takes a 304's length, which is that of the body left out, for a mismatch.
      this.#resolve({ status, headers, body: EMPTY });
      return;
    }
    this.#head = { status, headers };
    const small = Number(headers["content-length"]) <= SMALL_BYTES && !this.#live && !isLive(headers);
    if (small || headers["content-length"] === "0") return;

    this.#stream = new Readable({
      read: () => controller.resume(),
      destroy: (error, done) => {
        this.abort(error ?? new Error("The answer is no longer wanted"));
        done(error);
      },
    }).on("error", () => {});
    this.#resolve({ status, headers, body: this.#stream });
  }

  onResponseData(controller: Controller, chunk: Buffer): void {
    if (!this.#stream) this.#chunks.push(chunk);
    else if (!this.#stream.push(chunk)) controller.pause();
  }

  onResponseEnd(): void {
    this.#ended = true;
    if (this.#stream) this.#stream.push(null);
    else if (this.#head) this.#resolve({ body: Buffer.concat(this.#chunks), ...this.#head });
  }

  onResponseError(_: Controller, error: Error): void {
    this.#ended = true;
    if (this.#stream) this.#stream.destroy(error);
    else this.#resolve({ sent: this.#controller !== undefined, error });
  }
}
