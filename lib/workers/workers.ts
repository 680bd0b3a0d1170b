import type { Service } from "../base/loop.ts";
import type { Turn } from "../base/util/turns.ts";
import { Attempt } from "../runtime/attempt.ts";
import { SetAside } from "../runtime/rejections.ts";
import type { Runtime } from "../runtime/runtime.ts";

/** A kind of background work that any node may take: jobs, or webhook deliveries. */
export interface BackgroundWork<Due, Started> {
  name: string;
  concurrency(): number;
  due(turn: Turn): Promise<{ owner: string; item: Due }[]>;
  idOf(due: Due): string;
  /** Whose share of the workers it uses. */
  customerOf?(due: Due): string;
  /** Takes the lease. Null if another node was first. */
  start(due: Due, now: number): Promise<Started | null>;
  /** Does the work and stores how it ended. It may call `free` in between, so that the next is found during the commit. */
  perform(started: Started, attempt: Attempt, startedAt: number, free: () => void): Promise<void>;
}

/** Keeps this node's workers busy. Work from another node, or whose wait is over, is found at the next poll. */
export function workers<Due, Started>(runtime: Runtime, kind: BackgroundWork<Due, Started>): Service {
  const { attempts, clock, directory, logger, loop } = runtime;
  const atWork = new Map<Attempt, { owner: string; customer: string }>();
  const running = new Set<string>();
  const setAside = new SetAside(runtime, kind.name);
  let lastServed = "";

  async function begin(owner: string, due: Due, now: number) {
    // Counted before the lease is asked for, so that a node that begins to stop meanwhile waits for it.
    const attempt = new Attempt("");
    attempts.add(attempt);
    atWork.set(attempt, { owner, customer: kind.customerOf?.(due) ?? "" });
    running.add(kind.idOf(due));
    const forget = () => {
      running.delete(kind.idOf(due));
      attempts.delete(attempt);
      atWork.delete(attempt);
      attempt.retire();
    };

    const free = () => {
      atWork.delete(attempt);
      loop.wake(kind.name);
    };

    const started = await kind.start(due, now).catch((error) => {
      forget();
      return setAside.add(kind.idOf(due), error);
    });
    void Promise.resolve(started && kind.perform(started, attempt, now, free))
      .catch((error) => logger.error({ service: kind.name, err: error }, "An attempt is left to its lease"))
      .finally(() => {
        forget();
        loop.wake(kind.name);
      });
  }

  return {
    name: kind.name,
    everyMs: 250,
    async run() {
      await directory.assertFit();
      const workers = kind.concurrency();
      // Results that are waiting for the store have freed their workers, but must not pile up.
      const limit = Math.min(workers - atWork.size, 2 * workers - running.size);
      if (limit <= 0) return false;
      const busy: Turn["busy"] = {};
      const shares: Turn["shares"] = {};
      for (const { owner, customer } of atWork.values()) {
        busy[owner] = (busy[owner] ?? 0) + 1;
        shares[customer] = (shares[customer] ?? 0) + 1;
      }

      const due = await kind.due({
        after: lastServed,
        busy,
        shares,
        workers,
        limit,
        now: clock.now(),
        except: setAside.ids,
      });
      if (runtime.stopping) return false;
      lastServed = due.at(-1)?.owner ?? lastServed;
      // Work whose result is still waiting for the store looks due again once its lease is over.
      const fresh = due.filter(({ item }) => !running.has(kind.idOf(item)));
      await Promise.all(fresh.map(({ owner, item }) => begin(owner, item, clock.now())));
      return false;
    },
  };
}
