import { BYTES_PER_TURN } from "../../base/http/collect.ts";
import { SECOND } from "../../base/util/time.ts";
import { MEMORIES, type Memory, SMALL_BYTES } from "./resources.ts";
import type { Share } from "./share.ts";
import type { Shares, Waiter } from "./shares.ts";
import { SLICE_MS } from "./turns.ts";

/** How long a call that can still be refused waits for memory. */
const PATIENCE_MS = 2 * SECOND;
/** A call that waits for memory holds its sockets' buffers, so an owner with this many starts no more. */
const MAX_WAITING = 256;

/** What one call, or one attempt at a job, holds of its owner's share. */
export class Ticket {
  /** False for a job, which is never refused. */
  isCall = false;
  /** It is one of many that its owner is starting at once, each on a new connection. */
  isInBurst = false;
  readonly #shares: Shares;
  #share: Share | null = null;
  #requestBytes = 0;
  #answerBytes = 0;
  #waiter: (Waiter & { stop(): void }) | null = null;
  /** Its waits for memory and for turns: how many are under way, since when, and how long the others took. */
  #waits = 0;
  #waitingSince = 0;
  #waitedMs = 0;
  #isAnswered = false;

  constructor(shares: Shares) {
    this.#shares = shares;
  }

  get share(): Share {
    if (!this.#share) throw new Error("A ticket can take nothing before it has an owner");
    return this.#share;
  }

  /** For a call. Every ticket that enters or joins must leave. */
  enter(): void {
    this.isCall = true;
    this.#shares.entered++;
    this.#shares.inFlight++;
  }

  /** Takes a place among an owner's calls, in place of any that it had. Throws if that share is full. A job takes none. */
  join(api: string, owner: string): void {
    this.#leaveShare();
    const share = this.#shares.node.child(api).child(owner);
    if (this.isCall) {
      if (!share.fits("calls", 1)) throw this.#shares.refuse(share, "calls");
      if (share.waiting >= MAX_WAITING) {
        const { request_memory, answer_memory } = share.held;
        throw this.#shares.refuse(share, request_memory > answer_memory ? "request_memory" : "answer_memory");
      }
      share.add("calls", 1);
    }
    share.members++;
    this.#share = share;
  }

  held(memory: Memory): number {
    return memory === "request_memory" ? this.#requestBytes : this.#answerBytes;
  }

  /** For work that has not started: a promise if it must wait for the memory, which rejects if that takes too long. */
  take(memory: Memory, bytes: number): Promise<void> | undefined {
    return this.#tryTake(memory, bytes) ? undefined : this.#wait(memory, bytes, this.isCall);
  }

  /** The same for work that is under way, which it is too late to refuse. */
  takeEventually(memory: Memory, bytes: number): Promise<void> | undefined {
    return this.#tryTake(memory, bytes) ? undefined : this.#wait(memory, bytes, false);
  }

  /** Counts memory that is in use already, whatever the share. A negative amount gives some back. */
  hold(memory: Memory, bytes: number): void {
    const share = this.#share;
    if (!share) return;
    const wasLarge = this.held(memory) > SMALL_BYTES;
    if (memory === "request_memory") this.#requestBytes += bytes;
    else this.#answerBytes += bytes;
    share.add(memory, bytes);
    const isLarge = this.held(memory) > SMALL_BYTES;
    if (isLarge !== wasLarge) {
      for (const owner of [share, share.parent]) owner?.large[memory][isLarge ? "add" : "delete"](this);
    }
    if (bytes < 0 && wasLarge) this.#shares.wake();
  }

  get waitedMs(): number {
    return this.#waitedMs + (this.#waits > 0 ? performance.now() - this.#waitingSince : 0);
  }

  /** Whether other calls are waiting for memory of the kind that it holds. */
  isInTheWay(memory: Memory): boolean {
    for (const waiter of this.#shares.waiters) {
      if (waiter.memory === memory && waiter.share.parent === this.#share?.parent) return true;
    }
    return false;
  }

  /** Resolves when this call may keep the request thread busy. Its turn ends when it next waits. */
  turn(): Promise<void> {
    return this.pace(0);
  }

  /** The same before moving so many bytes, or opening a connection. Most of what that takes comes after the turn. */
  pace(bytes = BYTES_PER_TURN): Promise<void> {
    // A handler or a stream may still go on after its call has left.
    if (!this.#share) return Promise.resolve();
    return this.#waitFor(this.#shares.requestTurns.take(this.#share, (SLICE_MS * bytes) / BYTES_PER_TURN));
  }

  /** The same from inside a turn, for the next step of one piece of work. */
  goOn(): Promise<void> {
    return this.#waitFor(this.#shares.requestTurns.goOn(this.share));
  }

  /** Runs `task` when it is this call's turn on the body thread. */
  onBodyThread<Value>(task: () => Promise<Value>): Promise<Value> {
    return this.#waitFor(this.#shares.bodyTurns.run(this.share, task));
  }

  /** For a call that stays after its answer has begun, as a stream's does. */
  markAnswered(): void {
    this.#isAnswered = true;
    if (this.#share) this.#share.answered++;
  }

  leave(): void {
    this.#waiter?.stop();
    if (this.#requestBytes > 0 || this.#answerBytes > 0) {
      for (const memory of MEMORIES) this.hold(memory, -this.held(memory));
    }
    this.#leaveShare();
    if (this.isCall) this.#shares.inFlight--;
  }

  #waitFor<Value>(promise: Promise<Value>): Promise<Value> {
    const end = () => this.#endWait();
    this.#beginWait();
    promise.then(end, end);
    return promise;
  }

  #beginWait(): void {
    if (this.#waits++ === 0) this.#waitingSince = performance.now();
  }

  #endWait(): void {
    this.#waitedMs = this.waitedMs;
    this.#waitingSince = performance.now();
    this.#waits--;
  }

  #leaveShare(): void {
    const share = this.#share;
    if (!share) return;
    this.#share = null;
    if (this.isCall) share.add("calls", -1);
    if (this.#isAnswered) share.answered--;
    if (--share.members === 0) share.parent?.children.delete(share.name);
  }

  /**
   * The oldest call of an owner may go past its share, and the oldest of an API past the API's. So a body of any size
   * gets in, and calls that each hold half of what they need cannot all wait for each other.
   */
  #tryTake(memory: Memory, bytes: number): boolean {
    const share = this.#share;
    // A stream may still give a chunk after its call has left.
    if (bytes <= 0 || !share) return true;
    const api = share.parent as Share;
    const hasRoom =
      this.held(memory) + bytes <= SMALL_BYTES ||
      share.fits(memory, bytes) ||
      (this.#isOldestOf(share, memory) && (api.held[memory] < api.limit(memory) || this.#isOldestOf(api, memory)));
    if (hasRoom) this.hold(memory, bytes);
    return hasRoom;
  }

  #isOldestOf({ large }: Share, memory: Memory): boolean {
    return (large[memory].values().next().value ?? this) === this;
  }

  #wait(memory: Memory, bytes: number, refusable: boolean): Promise<void> {
    const { share } = this;
    const { waiters } = this.#shares;
    // A stream that has ended no longer needs what it last asked for.
    this.#waiter?.stop();
    return new Promise((resolve, reject) => {
      const giveUp = () => {
        // An owner that holds nothing is first in line, and is never refused.
        if (share.large[memory].size === 0) return void timer?.refresh();
        waiter.stop();
        reject(this.#shares.refuse(share, memory));
      };
      const timer = refusable ? setTimeout(giveUp, PATIENCE_MS) : undefined;
      const waiter = {
        share,
        memory,
        retry: () => {
          if (!waiters.has(waiter) || !this.#tryTake(memory, bytes)) return;
          waiter.stop();
          resolve();
        },
        stop: () => {
          clearTimeout(timer);
          waiters.delete(waiter);
          share.waiting--;
          this.#waiter = null;
          this.#endWait();
        },
      };
      waiters.add(waiter);
      share.waiting++;
      this.#waiter = waiter;
      this.#beginWait();
    });
  }
}
