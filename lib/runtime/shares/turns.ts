import { Line } from "./line.ts";
import { LONG_MS, Rests } from "./rests.ts";
import type { Share } from "./share.ts";
import type { Usage } from "./usage.ts";

/** How long steps may follow each other in one turn of the event loop. */
export const SLICE_MS = 1;
/** However long the loop's turns are, and however many connections come, steps get a slice this often. */
const EVERY_MS = 8;
const MOST_SLICES = 8;

interface Step {
  start(): void;
  leastMs: number;
  /** The time of the earlier steps of its piece of work, which no rest has made up for. */
  earlierMs: number;
}

/**
 * Shares the request thread among work that grows with a body or a burst. A small call needs about ten turns of the event
 * loop, and Node accepts one connection in each, so this keeps them short.
 */
export class RequestTurns {
  readonly #rests = new Rests(() => this.#schedule());
  readonly #line = new Line<Step>("request_thread", (share) => this.#rests.has(share));
  readonly #usage: Usage;
  #sequel: Step | null = null;
  #isBusy = false;
  #hasArrival = false;

  constructor(usage: Usage) {
    this.#usage = usage;
  }

  /** Resolves at the start of a step, which ends when its caller next waits. It counts as no shorter than `leastMs`. */
  take(share: Share, leastMs: number): Promise<void> {
    return new Promise((start) => {
      this.#line.add(share, { start, leastMs, earlierMs: 0 });
      this.#schedule();
    });
  }

  /** The same from inside a step, for the next one of that piece of work. It goes ahead of its owner's other work. */
  goOn(share: Share): Promise<void> {
    return new Promise((start) => {
      this.#sequel = { start, leastMs: 0, earlierMs: 0 };
      this.#line.add(share, this.#sequel, true);
      this.#schedule();
    });
  }

  /** A connection has come. More may be behind it, and nobody knows whose they are until they have been read. */
  noteArrival(): void {
    this.#hasArrival = true;
  }

  #schedule(): void {
    if (this.#isBusy) return;
    this.#isBusy = true;
    setImmediate(this.#beginSlices, performance.now());
  }

  readonly #beginSlices = (since: number) => {
    const due = Math.floor((performance.now() - since) / EVERY_MS) + (this.#hasArrival ? 0 : 1);
    this.#hasArrival = false;
    if (due === 0) setImmediate(this.#beginSlices, since);
    else this.#runSteps(Math.min(due, MOST_SLICES) * SLICE_MS);
  };

  #runSteps(leftMs: number): void {
    const share = this.#line.next;
    if (!share || leftMs <= 0) {
      this.#isBusy = false;
      if (share) this.#schedule();
      return;
    }
    const { start, leastMs, earlierMs } = this.#line.take(share);
    const began = performance.now();
    const end = () => {
      const ended = performance.now();
      const ms = ended - began;
      const cost = Math.max(ms, leastMs);
      this.#line.charge(share, cost);
      this.#usage.countTime(share, "request_thread", ms);
      this.#rests.note(share, began, ended);
      // A rest for short steps comes once their piece of work is done, so that a single call does not wait for it.
      if (this.#sequel && ms <= LONG_MS) this.#sequel.earlierMs = earlierMs + ms;
      else if (earlierMs + ms > LONG_MS) this.#rests.give(share, earlierMs + ms, ms);
      this.#runSteps(leftMs - cost);
    };
    this.#sequel = null;
    start();
    // A tick that a microtask asks for runs once all microtasks have, and so after all that the caller does at once.
    queueMicrotask(() => process.nextTick(end));
  }
}

/** Shares the body thread, which does one task at a time. */
export class BodyTurns {
  readonly #line = new Line<() => Promise<void>>("body_thread");
  readonly #usage: Usage;
  #isBusy = false;

  constructor(usage: Usage) {
    this.#usage = usage;
  }

  run<Value>(share: Share, task: () => Promise<Value>): Promise<Value> {
    return new Promise((resolve, reject) => {
      this.#line.add(share, () => task().then(resolve, reject));
      if (!this.#isBusy) void this.#runAll();
    });
  }

  async #runAll(): Promise<void> {
    this.#isBusy = true;
    for (let share = this.#line.next; share; share = this.#line.next) {
      const began = performance.now();
      await this.#line.take(share)();
      const ms = performance.now() - began;
      this.#line.charge(share, ms);
      this.#usage.countTime(share, "body_thread", ms);
    }
    this.#isBusy = false;
  }
}
