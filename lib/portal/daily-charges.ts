import { LRUCache } from "lru-cache";
import { idBoundary } from "../base/util/ids.ts";
import { dayOf, monthSpan } from "../base/util/time.ts";
import type { Store } from "../store/store.ts";

/** How many ledger entries one read sums, so that other customers' reads get their turn in between. */
const ENTRIES_AT_ONCE = 10_000;

export interface DailyCharges {
  day: string;
  route: string;
  calls: number;
  charged: number;
}

/** A month's sums, up to and including the entry `last`. */
interface Tally {
  last: string;
  sums: Map<string, DailyCharges>;
}

const tallies = new WeakMap<Store, LRUCache<string, Tally>>();

/**
 * A customer's charges in a month, by day and route. A table of these would cost every priced call a write, so they
 * are summed from the ledger when someone asks. A customer's entries never change and sort as they were posted, so
 * each node keeps its sums, and reads only the entries that have come since.
 */
export async function dailyCharges(store: Store, customerId: string, month: string): Promise<DailyCharges[]> {
  const cache = tallies.get(store) ?? new LRUCache({ max: 1000 });
  tallies.set(store, cache);
  const { start, end } = monthSpan(month);
  const tally: Tally = cache.get(`${customerId} ${month}`) ?? { last: idBoundary("led", start), sums: new Map() };
  cache.set(`${customerId} ${month}`, tally);

  for (let hasMore = true; hasMore; ) {
    const after = tally.last;
    const read = await store.scan.sumCharges({
      customerId,
      after,
      before: idBoundary("led", end),
      reach: ENTRIES_AT_ONCE,
    });
    // Another request has added these entries meanwhile.
    if (tally.last !== after) continue;
    for (const sum of read.sums) {
      const [day, route] = [dayOf(sum.day), sum.route ?? ""];
      const { calls = 0, charged = 0 } = tally.sums.get(day + route) ?? {};
      tally.sums.set(day + route, { day, route, calls: calls + sum.calls, charged: charged + sum.charged });
    }
    tally.last = read.last;
    hasMore = read.hasMore;
  }
  return [...tally.sums.values()];
}
