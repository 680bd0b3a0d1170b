import type { Decision, Rule, Usage } from "./types.ts";

/** A clock at most this far behind a window's last call is a slower node's. Further back, it has been reset. */
export const CLOCK_SKEW_MS = 5_000;

const secondOf = (time: number) => Math.floor(time / 1000);

/** When a call made at `at` stops counting. This is all that tells a fixed window from a sliding one. */
function freeTime({ window, windowMs }: Rule, at: number): number {
  return window === "fixed" ? at - (at % windowMs) + windowMs : at + windowMs;
}

/**
 * The calls that count against one rule, as a queue of buckets. Calls that are freed in the same clock second share a
 * bucket and leave with the last of them, so a window has at most a bucket a second, whatever its limit.
 *
 * `redis-script.ts` is this class in Lua. Change the two together.
 */
export class Window {
  /** Per bucket, oldest first: when it is freed, and the calls ever admitted up to and including it. */
  readonly #freeTimes: number[] = [];
  readonly #totals: number[] = [];
  /** Buckets before this index are gone; they held `#freed` calls. */
  #head = 0;
  #freed = 0;
  #total = 0;
  /** The time of the last admitted call, and the calls in its clock second. */
  #latest = 0;
  #inSecond = 0;

  /** `amount` is 1 for a call, or what a call is expected to use of a pool that counts quantities. */
  admit(rule: Rule, now: number, amount = 1): Decision {
    const at = this.#timeAt(rule, now);
    const live = this.#firstAbove(this.#freeTimes, at);
    const freed = this.#totalBefore(live);
    const inSecond = secondOf(at) === secondOf(this.#latest) ? this.#inSecond : 0;
    const windowSpent = this.#total - freed + amount > rule.limit;
    const burstSpent = rule.burst !== null && inSecond >= rule.burst;

    if (!windowSpent && !burstSpent) {
      this.#add(rule, at, live, amount);
      this.#inSecond = inSecond + 1;
    }

    const resetAt = this.#resetAt(rule, at, freed, windowSpent ? amount : 1);
    return {
      rule,
      used: this.#total - freed,
      resetAt,
      at: now,
      refusedBy: windowSpent ? "window" : burstSpent ? "burst" : null,
      retryAt: Math.max(windowSpent ? resetAt : now, burstSpent ? (secondOf(at) + 1) * 1000 : now),
    };
  }

  /** More than was taken counts from now, past the limit if need be. Less is given back, unless it has been freed. */
  correct(rule: Rule, now: number, by: number, takenAt: number): void {
    const at = this.#timeAt(rule, now);
    const takenUntil = freeTime(rule, takenAt);
    if (by > 0) this.#add(rule, at, this.#firstAbove(this.#freeTimes, at), by);
    else if (takenUntil > at) {
      const first = this.#firstAbove(this.#freeTimes, takenUntil - 1);
      const least = this.#totalBefore(first);
      for (let i = first; i < this.#totals.length; i++) this.#totals[i] = Math.max(least, (this.#totals[i] ?? 0) + by);
      this.#total = Math.max(least, this.#total + by);
    }
  }

  usage(rule: Rule, now: number): Usage {
    const at = this.#timeAt(rule, now);
    const freed = this.#totalBefore(this.#firstAbove(this.#freeTimes, at));
    return { rule, used: this.#total - freed, resetAt: this.#resetAt(rule, at, freed, 1) };
  }

  hasEnded(now: number): boolean {
    return (this.#freeTimes.at(-1) ?? 0) + CLOCK_SKEW_MS <= now;
  }

  /**
   * The window's own time. It waits for a slightly slow clock, which could otherwise reopen a spent second or window.
   * It follows a clock that was reset, and dates the calls from its future now, so that none counts for hours.
   */
  #timeAt(rule: Rule, now: number): number {
    if (now < this.#latest - CLOCK_SKEW_MS) {
      this.#latest = now;
      this.#closeBucketAt(freeTime(rule, now));
    }
    return Math.max(now, this.#latest);
  }

  #add(rule: Rule, at: number, firstLive: number, amount: number): void {
    this.#dropBefore(firstLive);
    this.#total += amount;
    this.#latest = at;
    this.#closeBucketAt(freeTime(rule, at));
  }

  /** When something is next freed and `amount` fits. Under a lowered limit, that is past the first bucket. */
  #resetAt(rule: Rule, at: number, freed: number, amount: number): number {
    const bucket = this.#firstAbove(this.#totals, Math.max(freed, this.#total + amount - 1 - rule.limit));
    return this.#freeTimes[bucket] ?? freeTime(rule, at);
  }

  /** Ends the queue with a bucket freed at `time`, which absorbs those freed in the same second or later. */
  #closeBucketAt(time: number): void {
    let index = this.#freeTimes.length;
    while (index > this.#head && secondOf(this.#freeTimes[index - 1] ?? 0) >= secondOf(time)) index -= 1;
    this.#freeTimes[index] = time;
    this.#totals[index] = this.#total;
    if (this.#freeTimes.length > index + 1) this.#freeTimes.length = this.#totals.length = index + 1;
  }

  #dropBefore(index: number): void {
    this.#freed = this.#totalBefore(index);
    this.#head = index;
    // Moving the arrays only when a quarter of them is dead keeps the cost per call constant.
    if (index * 4 > this.#freeTimes.length) {
      this.#freeTimes.splice(0, index);
      this.#totals.splice(0, index);
      this.#head = 0;
    }
  }

  #totalBefore(index: number): number {
    return index === this.#head ? this.#freed : (this.#totals[index - 1] ?? 0);
  }

  /** The first bucket whose entry in `column` exceeds `value`, or the end. A binary search that tries the head first. */
  #firstAbove(column: number[], value: number): number {
    let low = this.#head;
    let high = column.length;
    for (let index = low; low < high; index = (low + high) >>> 1) {
      if ((column[index] ?? 0) > value) high = index;
      else low = index + 1;
    }
    return low;
  }
}
