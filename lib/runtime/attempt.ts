import type { Service } from "../base/loop.ts";
import type { Clock } from "../base/util/time.ts";
import type { Lease } from "../domain/operations/transitions.ts";
import type { Runtime } from "./runtime.ts";

export type AbortReason = "timeout" | "superseded" | "stopping" | "hung_up";

/** One run of some work on this node. */
export class Attempt {
  operationId: string;
  number = 1;
  /** Null for a call that needed no claim. */
  lease: Lease | null = null;
  leaseMs = 0;
  renewAt = 0;
  /** A node that is stopping may abort it, and leave it to another. */
  interruptible = false;
  aborted: AbortReason | null = null;
  #startBy = 0;
  #clock: Clock | undefined;
  #listener: ((reason: AbortReason) => void) | undefined;
  // Made on demand: it is the dearest object of a call, and few handlers ask for it.
  #controller: AbortController | undefined;

  constructor(operationId: string) {
    this.operationId = operationId;
  }

  hold(lease: Lease, number: number, leaseMs: number, now: number): void {
    this.operationId = lease.operationId;
    this.number = number;
    this.lease = lease;
    this.leaseMs = leaseMs;
    this.renewAt = now + leaseMs / 3;
  }

  get isLate(): boolean {
    return this.#clock !== undefined && this.#clock.now() > this.#startBy;
  }

  /** The work must not start after `time`, since `recover` may later find that it never ran, and be believed. */
  startBy(time: number, clock: Clock): void {
    this.#startBy = time;
    this.#clock = clock;
  }

  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    this.#abortSignal();
    return this.#controller.signal;
  }

  /** There is one listener, for the stage that the attempt is in. */
  onAbort(listener: (reason: AbortReason) => void): void {
    this.#listener = listener;
    if (this.aborted) listener(this.aborted);
  }

  /**
   * Lets go of the call, which the listener holds. The old tables of a busy Set keep its former members until a full
   * collection, and whole requests would be kept with them.
   */
  retire(): void {
    this.#listener = undefined;
  }

  abort(reason: AbortReason): void {
    if (this.aborted) return;
    this.aborted = reason;
    this.#listener?.(reason);
    this.#abortSignal();
  }

  #abortSignal(): void {
    if (!this.aborted) return;
    const name = this.aborted === "timeout" ? "TimeoutError" : "AbortError";
    this.#controller?.abort(new DOMException(`The attempt was aborted: ${this.aborted}`, name));
  }
}

/** Renews each lease when a third of it has passed, and aborts an attempt that has lost its own. */
export function leaseKeeper({ store, clock, attempts, directory }: Runtime): Service {
  async function renew(attempt: Attempt, lease: Lease, now: number) {
    if (await store.write.renew({ ...lease, leaseUntil: now + attempt.leaseMs }))
      attempt.renewAt = now + attempt.leaseMs / 3;
    // Its own settling raises the fence too, and then there is nothing left to abort.
    else if (attempts.has(attempt)) attempt.abort("superseded");
  }
  return {
    name: "lease renewal",
    everyMs: 0,
    async run() {
      const now = clock.now();
      const renewals: Promise<void>[] = [];
      for (const attempt of attempts) {
        if (attempt.lease && attempt.renewAt <= now) renewals.push(renew(attempt, attempt.lease, now));
      }
      await Promise.all(renewals).catch((error) => {
        // Until they can be renewed again, a retry must not take these leases for lapsed.
        directory.noteOutage();
        throw error;
      });
      return false;
    },
  };
}
