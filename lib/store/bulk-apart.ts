import { BULK_WRITES } from "./catalog.ts";
import type { Group, Hints } from "./protocol.ts";
import type { Queue } from "./queue.ts";

export type Pushing = Pick<Queue, "push">;

/** One customer's way to the other queue, and back. Its writes keep their order in both directions. */
interface Detour {
  /** Its large writes that are under way. With none, it is on its way back. */
  large: number;
  /** When the queue that it is leaving has answered all of its writes. */
  ready: Promise<unknown>;
  /** When all that has taken the detour so far has been answered. */
  answered: Promise<unknown>;
}

const ignore = () => {};

/**
 * Sends writes that move megabytes to a queue with a connection of its own. While one of them may hold its customer's
 * lock, that customer's other writes follow it there, since a batch that waited for the lock would hold up everybody.
 */
export class BulkApart implements Pushing {
  readonly #main: Pushing;
  readonly #apart: Pushing;
  readonly #detours = new Map<string, Detour>();

  constructor(main: Pushing, apart: Pushing) {
    this.#main = main;
    this.#apart = apart;
  }

  push(name: string, args: Hints, group: Group, bytes: number): Promise<unknown> {
    if (BULK_WRITES.includes(name)) return this.#apart.push(name, args, group, bytes);
    const customerId = args.customerId ?? "";
    const detour = group === "large" ? this.#addLarge(customerId) : this.#detours.get(customerId);
    if (!detour) return this.#main.push(name, args, group, bytes);
    if (detour.large === 0) return detour.ready.then(() => this.#main.push(name, args, group, bytes));

    const reply = detour.ready.then(() => this.#apart.push(name, args, group, bytes));
    detour.answered = Promise.allSettled([detour.answered, reply]).then(ignore);
    return group === "large" ? reply.finally(() => this.#endLarge(customerId, detour)) : reply;
  }

  #addLarge(customerId: string): Detour {
    let detour = this.#detours.get(customerId);
    if (!detour?.large) {
      const clear = () => this.#main.push("ping", { customerId }, "shared", 0).catch(ignore);
      const ready = detour ? detour.ready.then(clear) : clear();
      detour = { large: 0, ready, answered: ready };
      this.#detours.set(customerId, detour);
    }
    detour.large++;
    return detour;
  }

  #endLarge(customerId: string, detour: Detour): void {
    if (--detour.large > 0) return;
    detour.ready = detour.answered;
    void detour.ready.then(() => this.#detours.get(customerId) === detour && this.#detours.delete(customerId));
  }
}
