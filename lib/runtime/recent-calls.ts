import { SECOND } from "../base/util/time.ts";

/** Each call counts this much less than the one after it, so that about the last ten decide. */
const DECAY = 0.9;
/** A node that a load balancer has taken out gets no more calls, so the verdict must end without any. */
const REMEMBER_MS = 3 * SECOND;

/** Whether most of this node's latest calls failed for want of the store or the counters, whatever the cause. */
export class RecentCalls {
  /** The share that failed. */
  #failed = 0;
  #latestFailed = false;
  #failedAt = 0;
  #cause = "";

  /** Before the call is counted. */
  fail(cause: "store" | "counters"): void {
    this.#latestFailed = true;
    this.#failedAt = performance.now();
    this.#cause = cause;
  }

  count(): void {
    this.#failed = this.#failed * DECAY + (this.#latestFailed ? 1 - DECAY : 0);
    this.#latestFailed = false;
  }

  get fault(): string | null {
    const failing = this.#failed > 0.5 && performance.now() - this.#failedAt < REMEMBER_MS;
    return failing ? `Most calls are failing, because of the ${this.#cause}.` : null;
  }
}
