import { LRUCache } from "lru-cache";
import { HOUR } from "../../base/util/time.ts";
import type { Refusable, Thread } from "./resources.ts";
import type { Share } from "./share.ts";

/** What an owner has used up, where its share says only what it holds now. */
export interface Used {
  api: string;
  /** Null for a whole API. */
  owner: string | null;
  refused: Record<Refusable, number>;
  threadMs: Record<Thread, number>;
}

export const nothingUsed = (api: string, owner: string | null): Used => ({
  api,
  owner,
  refused: { calls: 0, request_memory: 0, answer_memory: 0, queued_jobs: 0 },
  threadMs: { request_thread: 0, body_thread: 0 },
});

/** Counts refusals and threads' time: by API since the node started, and by customer for an hour from its first. */
export class Usage {
  readonly byApi = new Map<string, Used>();
  readonly byOwner = new LRUCache<string, Used>({ max: 1000, ttl: HOUR });

  countRefusal(share: Share, resource: Refusable): void {
    for (const used of this.#of(share)) used.refused[resource]++;
  }

  countTime(share: Share, thread: Thread, ms: number): void {
    for (const used of this.#of(share)) used.threadMs[thread] += ms;
  }

  #of({ name, key, parent }: Share): Used[] {
    const api = parent?.name ?? "";
    const ofApi = this.byApi.get(api) ?? nothingUsed(api, null);
    const ofOwner = this.byOwner.get(key) ?? nothingUsed(api, name);
    this.byApi.set(api, ofApi);
    this.byOwner.set(key, ofOwner, { noUpdateTTL: this.byOwner.has(key) });
    return [ofApi, ofOwner];
  }
}
