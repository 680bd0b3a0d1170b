import type { Readable, Writable } from "node:stream";
import type { Source } from "../../base/http/message.ts";
import type { Tally } from "../../domain/pricing/tally.ts";
import { MAX_STORED_BYTES } from "../run/run.ts";
import type { CallWork } from "../work.ts";

export interface Relayed {
  whole: boolean;
  /** Null unless it is whole, and kept for a replay. */
  body: Uint8Array | null;
}

/** Copies a body to the caller as it arrives, and goes on reading it after the caller has left, for the replay. */
export class Relay implements Source {
  /** Resolves once the body has been read to its end, or has broken. The caller's side stays open until `close`. */
  readonly relayed: Promise<Relayed>;
  readonly #work: CallWork;
  readonly #body: Readable;
  readonly #tally: Tally;
  /** It bounds each silence, and once it is no longer refreshed, all that is left. */
  readonly #timer: NodeJS.Timeout;
  #out: Writable | null = null;
  #kept: Uint8Array[] | null;
  #size = 0;
  #closed = false;

  constructor(work: CallWork, body: Readable, tally: Tally) {
    const { runtime, attempt } = work;
    this.#work = work;
    this.#body = body;
    this.#tally = tally;
    this.#kept = work.keyed ? [] : null;
    this.#timer = setTimeout(() => attempt.abort("timeout"), work.route.timeoutMs);
    this.relayed = new Promise((resolve) => {
      const finish = () => {
        const whole = body.readableEnded;
        clearTimeout(this.#timer);
        if (!whole && !attempt.aborted)
          runtime.logger.warn({ ...work.ids, cause: body.errored?.message }, "A stream was cut");
        resolve({ whole, body: whole && this.#kept ? Buffer.concat(this.#kept) : null });
      };
      if (body.closed) finish();
      else body.once("close", finish);
    });
    attempt.onAbort(() => body.destroy());
  }

  writeTo(out: Writable): void {
    if (this.#closed) return void out.destroy();
    if (!out.destroyed) this.#out = out.on("drain", () => this.#body.resume()).once("close", () => this.#onHangUp());
    this.read();
  }

  /** Starts reading. Without `writeTo`, nothing is sent anywhere. */
  read(): void {
    this.#body.on("data", (chunk: Buffer) => this.#onData(chunk)).resume();
  }

  /** Ends the caller's side: cleanly, or so that the caller can tell that all is not well. */
  close(cleanly: boolean): void {
    const out = this.#out;
    this.#closed = true;
    this.#out = null;
    if (cleanly) out?.end();
    else out?.destroy(new Error("The answer was cut short"));
  }

  #onData(received: Buffer): void {
    const { runtime, call } = this.#work;
    const chunk = this.#tally.pass(received);
    this.#size += chunk.length;
    if (this.#size > MAX_STORED_BYTES) this.#kept = null;
    if (this.#kept?.push(chunk)) runtime.load.hold(call.ticket, chunk.length);
    if (!this.#out) {
      // With no reader to wait for, a body that is always ready would keep the timer, and all else, from running.
      this.#body.pause();
      setImmediate(() => this.#body.resume());
      return;
    }
    if (!runtime.stopping) this.#timer.refresh();
    if (chunk.length > 0 && !this.#out.write(chunk)) this.#body.pause();
  }

  #onHangUp(): void {
    this.#out = null;
    if (this.#body.destroyed) return;
    this.#timer.refresh();
    this.#body.resume();
  }
}
