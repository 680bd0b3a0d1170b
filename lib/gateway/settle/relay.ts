import type { Readable, Writable } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Cutter } from "../../../db/vocabulary.ts";
import type { Source } from "../../base/http/message.ts";
import { EMPTY, piecesOf } from "../../base/util/bytes.ts";
import { SECOND } from "../../base/util/time.ts";
import { KIB } from "../../base/util/units.ts";
import type { Tally } from "../../domain/pricing/tally.ts";
import type { AbortReason } from "../../runtime/attempt.ts";
import { Countdown } from "../../runtime/shares/countdown.ts";
import { MAX_STORED_BYTES, roomForAnswer } from "../run/run.ts";
import type { CallWork } from "../work.ts";

/** An SDK hangs up at the last event, a moment before the usage or the end of the body. */
const STOP_GRACE_MS = 2 * SECOND;

/** A stream takes a turn on the request thread after its first bytes, and then each time that so many more have passed. */
const FREE_BYTES = 8 * KIB;
const PIECE_BYTES = 64 * KIB;

/** Sockets are read in no set order, so a backend's earlier break may be known only two turns of the loop after a hang-up. */
const afterNextPoll = () => nextTurn().then(nextTurn).then(nextTurn);

export interface Relayed {
  /** It was read to its end, whether or not the caller stayed for that. */
  whole: boolean;
  /** Null unless it is whole, and kept for a replay. */
  body: Uint8Array | null;
  tooLarge: boolean;
  /** Null for a body that is whole and reports no error. */
  cutBy: Cutter | null;
}

/** Whether the work is stopped once its caller has left. With a key it goes on, for the retry. */
export const stopsOnHangUp = (work: CallWork) => work.route.onHangUp === "stop" && !work.keyed;

/** Copies a body to the caller as it arrives, and goes on reading it after the caller has left, for the replay. */
export class Relay implements Source {
  /** Resolves once the body has been read to its end, or has broken. The caller's side stays open until `close`. */
  readonly relayed: Promise<Relayed>;
  fault: Source["fault"];
  readonly #work: CallWork;
  readonly #body: Readable;
  readonly #tally: Tally;
  /** It bounds each silence, and once it is no longer restarted, all that is left. */
  readonly #timer: Countdown;
  #deadline: NodeJS.Timeout | undefined;
  #out: Writable | null = null;
  #kept: Uint8Array[] | null;
  #size = 0;
  #closed = false;
  #isWaiting = false;
  #bytesUntilTurn = FREE_BYTES;
  /** Whoever first did something that could cut it. */
  #first: Cutter | null = null;

  constructor(work: CallWork, body: Readable, tally: Tally) {
    this.#work = work;
    this.#body = body;
    this.#tally = tally;
    this.#kept = work.keyed ? [] : null;
    this.#timer = new Countdown(work.call.ticket, work.route.timeoutMs, () => work.attempt.abort("timeout"));
    this.relayed = new Promise((resolve) => {
      if (body.closed) resolve(this.#onClose());
      else body.once("close", () => resolve(this.#onClose()));
    });
    work.attempt.onAbort((reason) => {
      if (reason === "superseded") this.#first ??= "gateway";
      this.#first ??= this.#out?.writableNeedDrain ? "caller" : work.runtime.stopping ? "stop" : "silence";
      body.destroy();
    });
  }

  writeTo(out: Writable): void {
    if (this.#closed) out.destroy();
    else if (out.destroyed) this.#onHangUp();
    else this.#out = out.on("drain", () => this.#resume()).once("close", () => this.#onHangUp());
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

  #onData(chunk: Buffer): void {
    const { runtime, route, call } = this.#work;
    const { ticket } = call;
    // A stream that has broken takes nothing back.
    if (chunk.length > this.#bytesUntilTurn && !this.#body.destroyed) {
      this.#bytesUntilTurn = PIECE_BYTES;
      this.#pauseUntil(ticket.pace(PIECE_BYTES));
      for (const piece of piecesOf(chunk, PIECE_BYTES).reverse()) this.#body.unshift(piece);
      // It may have no end, and its waits would put the timer off again and again.
      if (runtime.stopping || (!this.#out && !this.#kept)) this.#abortIn(route.timeoutMs, "timeout");
      return;
    }
    this.#bytesUntilTurn -= chunk.length;
    if (this.#out && !runtime.stopping) this.#timer.restart();
    if (!this.#pass(chunk)) this.#body.pause();
    if (this.#kept) this.#pauseUntil(roomForAnswer(ticket, this.#size));
    else if (this.#size > MAX_STORED_BYTES) ticket.hold("answer_memory", -ticket.held("answer_memory"));
  }

  /** False if the caller must catch up first. */
  #pass(received: Buffer): boolean {
    const chunk = this.#tally.pass(received);
    if (this.#tally.failed) this.#first ??= "backend";
    this.#size += chunk.length;
    if (this.#size > MAX_STORED_BYTES) this.#kept = null;
    this.#kept?.push(chunk);
    return chunk.length === 0 || (this.#out?.write(chunk) ?? true);
  }

  #pauseUntil(ready: Promise<void> | undefined): void {
    if (!ready) return;
    this.#isWaiting = true;
    this.#body.pause();
    void ready.then(() => {
      this.#isWaiting = false;
      if (!this.#out?.writableNeedDrain) this.#resume();
    });
  }

  #resume(): void {
    if (!this.#isWaiting) this.#body.resume();
  }

  #onHangUp(): void {
    this.#out = null;
    if (this.#body.destroyed) return;
    void afterNextPoll().then(() => {
      this.#first ??= "caller";
    });
    if (stopsOnHangUp(this.#work)) {
      this.#timer.stop();
      this.#abortIn(STOP_GRACE_MS, "hung_up");
    } else this.#timer.restart();
    this.#resume();
  }

  #abortIn(ms: number, reason: AbortReason): void {
    this.#deadline ??= setTimeout(() => this.#work.attempt.abort(reason), ms);
  }

  #onClose(): Relayed {
    const { runtime, attempt, ids } = this.#work;
    const whole = this.#body.readableEnded;
    // What came before a break still counts, though the stream was waiting when it broke.
    if (!attempt.aborted && this.#body.readableLength > 0) this.#pass(this.#body.read());
    const last = whole ? this.#tally.end() : EMPTY;
    if (last.length > 0) {
      this.#kept?.push(last);
      this.#out?.write(last);
    }
    this.#timer.stop();
    clearTimeout(this.#deadline);
    if (!whole && !attempt.aborted)
      runtime.logger.warn({ ...ids, cause: this.#body.errored?.message }, "A stream was cut");
    return {
      whole,
      body: whole && this.#kept ? Buffer.concat(this.#kept) : null,
      tooLarge: this.#size > MAX_STORED_BYTES,
      cutBy: whole && !this.#tally.failed ? null : (this.#first ?? "backend"),
    };
  }
}
