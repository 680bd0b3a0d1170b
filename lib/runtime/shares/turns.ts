import type { Thread } from "./resources.ts";
import type { Share } from "./share.ts";

/** Starts a step, which calls `done` when it is over. */
export type Step = (done: () => void) => void;

/** Steps may follow each other for this long before the thread rests. */
const SLICE_MS = 4;
/**
 * A small call needs the thread several times, and must not meet a longer step each time. So after one, if others are
 * calling, its owner waits this many times as long.
 */
const LONG_REST = 4;

/**
 * Runs steps one at a time: next is the API that has had the least time, and in it the customer that has. An owner
 * that was not waiting starts level with the one that was served last, so that idleness saves up nothing.
 */
export class Turns {
  readonly #thread: Thread;
  readonly #rest: number;
  readonly #onUsed: (share: Share, ms: number) => void;
  readonly #queues = new Map<Share, Step[]>();
  readonly #benched = new Set<Share>();
  #running = false;
  /** Time spent in steps that no rest has made up for yet, as of `#endedAt`. */
  #owedMs = 0;
  #endedAt = 0;

  /** After each millisecond of steps, the thread is left to other work for `rest` of one. */
  constructor(thread: Thread, rest: number, onUsed: (share: Share, ms: number) => void) {
    this.#thread = thread;
    this.#rest = rest;
    this.#onUsed = onUsed;
  }

  add(share: Share, step: Step): void {
    for (let owner = share; owner.parent; owner = owner.parent) {
      const turns = owner.turns[this.#thread];
      turns.used = Math.max(turns.used, owner.parent.turns[this.#thread].served);
    }
    if (!this.#queues.get(share)?.push(step)) this.#queues.set(share, [step]);
    if (!this.#running) this.#runNext();
  }

  #runNext(): void {
    const next = this.#takeNext();
    this.#running = next !== undefined;
    if (!next) return;

    const { share, step } = next;
    const { callsOfOthers } = share;
    const began = performance.now();
    this.#owedMs = this.#rest > 0 ? Math.max(0, this.#owedMs - (began - this.#endedAt) / this.#rest) : 0;
    step(() => {
      this.#endedAt = performance.now();
      const ms = this.#endedAt - began;
      for (let owner = share; owner.parent; owner = owner.parent) owner.turns[this.#thread].used += ms;
      this.#onUsed(share, ms);
      this.#owedMs += ms;
      if (this.#rest === 0 || this.#owedMs <= SLICE_MS) return this.#runNext();
      const restMs = this.#owedMs * this.#rest;
      const isLong = ms > SLICE_MS;
      if (isLong)
        this.#bench(share, restMs, () => (share.callsOfOthers === callsOfOthers ? 0 : LONG_REST * ms - restMs));
      // Others need not sit out a rest that one long step alone has earned.
      setTimeout(() => this.#runNext(), isLong && this.#owedMs - ms <= SLICE_MS ? SLICE_MS : restMs);
    });
  }

  /** Passes over an owner's steps for a time, and then for as much longer as `moreMs` says. */
  #bench(share: Share, ms: number, moreMs = () => 0): void {
    this.#benched.add(share);
    setTimeout(() => {
      const more = moreMs();
      if (more > 0) return this.#bench(share, more);
      this.#benched.delete(share);
      if (!this.#running) this.#runNext();
    }, ms);
  }

  #takeNext(): { share: Share; step: Step } | undefined {
    const used = (share: Share | null) => share?.turns[this.#thread].used ?? 0;
    let share: Share | undefined;
    for (const other of this.#queues.keys()) {
      if (this.#benched.has(other)) continue;
      const sameApi = other.parent === share?.parent;
      if (!share || (sameApi ? used(other) < used(share) : used(other.parent) < used(share.parent))) share = other;
    }
    const queue = share && this.#queues.get(share);
    const step = queue?.shift();
    if (!share || !step) return undefined;
    if (queue?.length === 0) this.#queues.delete(share);
    for (let owner = share; owner.parent; owner = owner.parent) owner.parent.turns[this.#thread].served = used(owner);
    return { share, step };
  }
}
