import { LRUCache } from "lru-cache";
import type { Caller } from "../domain/customers/caller.ts";

const MAX_CALLERS = 100_000;

/** Callers by their credentials. One customer's can be forgotten without a look at the others. */
export class CallerCache {
  readonly #credentials = new Map<string, Set<string>>();
  readonly #callers = new LRUCache<string, Caller>({
    // Unlike `max`, a size sets no memory aside in advance.
    maxSize: MAX_CALLERS,
    sizeCalculation: () => 1,
    dispose: ({ customerId }, credential) => {
      const credentials = this.#credentials.get(customerId);
      credentials?.delete(credential);
      if (credentials?.size === 0) this.#credentials.delete(customerId);
    },
  });

  get(credential: string): Caller | undefined {
    return this.#callers.get(credential);
  }

  set(credential: string, caller: Caller): void {
    this.#callers.set(credential, caller);
    this.#credentials.set(
      caller.customerId,
      (this.#credentials.get(caller.customerId) ?? new Set<string>()).add(credential),
    );
  }

  forget(customerId: string): void {
    for (const credential of this.#credentials.get(customerId) ?? []) this.#callers.delete(credential);
  }
}
