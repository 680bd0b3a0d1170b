import { Readable } from "node:stream";
import type { Dispatcher } from "undici";
import { type Answer, type HeaderMap, isBodiless, isLive } from "../../base/http/message.ts";
import { EMPTY } from "../../base/util/bytes.ts";
import { KIB } from "../../base/util/units.ts";

/** With `sent` false, not one byte was written, so the backend cannot have acted. */
export type Exchange = Answer<Readable> | { sent: boolean; error: Error };

/** An answer this short is gathered here, which spares it the cost of a stream. */
const SMALL_BYTES = 64 * KIB;

/** `isLate` is asked at the last moment before a request is written. */
type Sender = { readonly isLate: boolean };

type Controller = Dispatcher.DispatchController;

/** Takes one exchange from undici, and knows whether its request was sent. */
export class Receiver implements Dispatcher.DispatchHandler {
  readonly #method: string;
  readonly #live: boolean;
  #onExchange: ((exchange: Exchange) => void) | null;
  readonly #sender: Sender;
  /** undici hands it over just before it writes the request to a connected socket. */
  #controller: Controller | undefined;
  #aborted: Error | undefined;
  #head: Omit<Answer, "body"> | undefined;
  readonly #chunks: Buffer[] = [];
  #stream: Readable | undefined;
  #ended = false;

  constructor(method: string, live: boolean, sender: Sender, onExchange: (exchange: Exchange) => void) {
    this.#method = method;
    this.#live = live;
    this.#sender = sender;
    this.#onExchange = onExchange;
  }

  /** Only the first report counts: undici may still fail an exchange that was aborted, or that had no body. */
  #resolve(exchange: Exchange): void {
    const onExchange = this.#onExchange;
    this.#onExchange = null;
    onExchange?.(exchange);
  }

  abort(error: Error): void {
    this.#aborted = error;
    if (!this.#controller) this.#resolve({ sent: false, error });
    else if (!this.#ended) this.#controller.abort(error);
  }

  onRequestStart(controller: Controller): void {
    if (this.#aborted) controller.abort(this.#aborted);
    else if (this.#sender.isLate) controller.abort(new Error("The time for sending it had passed"));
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
