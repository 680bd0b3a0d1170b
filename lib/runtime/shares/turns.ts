import type { Thread } from "./resources.ts";
import type { Share } from "./share.ts";

/** Starts a step, which calls `done` when it is over. */
export type Step = (done: () => void) => void;

/** Steps may follow each other for this long before the thread rests. */
const SLICE_MS = 4;
/** A small call needs the thread several times, and must not meet a step this long each time. */
const LONG_STEP_MS = 10;
/** So if other owners are calling, the thread rests for this many times as long. */
const LONG_REST = 2;

/**
 * Runs steps one at a time: next is the API that has had the least time, and in it the customer that has. An owner
 * that was not waiting starts level with the one that was served last, so that idleness saves up nothing.
 */
export class Turns {
  readonly #thread: Thread;
  readonly #rest: number;
  readonly #onUsed: (share: Share, ms: number) => void;
  readonly #queues = new Map<Share, Step[]>();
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
      const next = () => (ms > LONG_STEP_MS ? this.#runAfterOthers(share, callsOfOthers, ms) : this.#runNext());
      setTimeout(next, this.#owedMs * this.#rest);
    });
  }

  /** After a long step, the rest goes on if other owners have called since it began, and longer while they wait. */
  #runAfterOthers(share: Share, callsOfOthers: number, stepMs: number): void {
    const othersWait = (share.parent?.parent?.held.calls ?? 0) > share.held.calls;
    const times = share.callsOfOthers === callsOfOthers && !othersWait ? 0 : othersWait ? 2 * LONG_REST : LONG_REST;
    if (performance.now() >= this.#endedAt + times * stepMs) this.#runNext();
    else setTimeout(() => this.#runAfterOthers(share, callsOfOthers, stepMs), 1);
  }

  #takeNext(): { share: Share; step: Step } | undefined {
    const used = (share: Share | null) => share?.turns[this.#thread].used ?? 0;
    let share: Share | undefined;
    for (const other of this.#queues.keys()) {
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
