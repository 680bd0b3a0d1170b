import { LRUCache } from "lru-cache";
import type { Api } from "../base/config/api.ts";
import type { Caller } from "../domain/customers/caller.ts";

const MAX_CALLERS = 100_000;

/** Callers by their credentials. One customer's can be forgotten without a look at the others. */
export class CallerCache {
  readonly #credentials = new Map<string, Set<string>>();
  readonly #callers = new LRUCache<string, { caller: Caller; plans: Api["plans"] }>({
    // Unlike `max`, a size sets no memory aside in advance.
    maxSize: MAX_CALLERS,
    sizeCalculation: () => 1,
    dispose: ({ caller: { customerId } }, credential) => {
      const credentials = this.#credentials.get(customerId);
      credentials?.delete(credential);
      if (credentials?.size === 0) this.#credentials.delete(customerId);
    },
  });

  /** A caller has its plan's limits, so one that was cached under another config than `api`'s does not count. */
  get(api: Api, credential: string): Caller | undefined {
    const cached = this.#callers.get(credential);
    return cached?.plans === api.plans ? cached.caller : undefined;
  }

  set({ plans }: Api, credential: string, caller: Caller): void {
    this.#callers.set(credential, { caller, plans });
    this.#credentials.set(
      caller.customerId,
      (this.#credentials.get(caller.customerId) ?? new Set<string>()).add(credential),
    );
  }

  forget(customerId: string): void {
    for (const credential of this.#credentials.get(customerId) ?? []) this.#callers.delete(credential);
  }
}
