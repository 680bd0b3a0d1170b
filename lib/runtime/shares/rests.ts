import { PerformanceObserver } from "node:perf_hooks";
import { LRUCache } from "lru-cache";
import { SECOND } from "../../base/util/time.ts";
import { SMALL_BYTES } from "./resources.ts";
import type { Share } from "./share.ts";

/** A small call must not meet a delay longer than this in each of its turns of the loop. */
export const LONG_MS = 3;
/** While others are calling, a rest is so many times as long as all the work that earned it. */
const IN_COMPANY = 4;
/** Otherwise it only lets a newcomer in, and is this part of a single long step. */
const ALONE = 0.5;
/** How long an owner's work is remembered. */
const RECENT_MS = SECOND;
const NEVER = Number.NEGATIVE_INFINITY;

const heldBy = ({ held }: Share) => held.request_memory + held.answer_memory;

/** After an owner has kept the request thread for long, leaves it to the others for a while. */
export class Rests {
  readonly #onOver: () => void;
  /** By key, since a share is forgotten between the calls of an owner that makes one at a time. */
  readonly #lastWorkAt = new LRUCache<string, number>({ max: 1000 });
  readonly #restingUntil = new Map<string, number>();
  /** A long collection of garbage is put down to the owner that holds most, of those that are taking steps. */
  #heaviest: Share | null = null;
  #stopWatching: NodeJS.Timeout | undefined;
  #lastLong = { began: NEVER, ended: NEVER };
  readonly #collections = new PerformanceObserver((list) => {
    for (const { startTime, duration } of list.getEntries()) {
      const isCounted = startTime >= this.#lastLong.began && startTime < this.#lastLong.ended;
      if (duration > LONG_MS && !isCounted && this.#heaviest) this.give(this.#heaviest, duration, 0);
    }
  });

  constructor(onOver: () => void) {
    this.#onOver = onOver;
  }

  has({ key }: Share): boolean {
    return this.#restingUntil.has(key);
  }

  /** Told of every step. */
  note(share: Share, began: number, ended: number): void {
    if (ended - began > LONG_MS) this.#lastLong = { began, ended };
    if (heldBy(share) <= SMALL_BYTES || (this.#heaviest && heldBy(share) < heldBy(this.#heaviest))) return;
    if (this.#heaviest) this.#stopWatching?.refresh();
    else this.#watch();
    this.#heaviest = share;
  }

  /** `stepMs` is the last step of that work. */
  give(share: Share, workMs: number, stepMs: number): void {
    const { key } = share;
    const now = performance.now();
    const quietMs = now - workMs - (this.#lastWorkAt.get(key) ?? NEVER);
    this.#lastWorkAt.set(key, now);
    // An owner with only small bodies has had bad luck, unless it happens again.
    if (quietMs > RECENT_MS && share !== this.#heaviest) return;
    if (share.hasCompany(now)) this.#lengthen(key, IN_COMPANY * workMs);
    else if (stepMs > LONG_MS) this.#lengthen(key, ALONE * stepMs);
  }

  #lengthen(key: string, ms: number): void {
    const now = performance.now();
    const until = (this.#restingUntil.get(key) ?? now) + ms;
    this.#restingUntil.set(key, until);
    setTimeout(() => {
      if (this.#restingUntil.get(key) !== until) return;
      this.#restingUntil.delete(key);
      this.#onOver();
    }, until - now);
  }

  #watch(): void {
    this.#collections.observe({ entryTypes: ["gc"] });
    this.#stopWatching = setTimeout(() => {
      this.#collections.disconnect();
      this.#heaviest = null;
    }, RECENT_MS).unref();
  }
}
