import type { Clock } from "../base/util/time.ts";
import { applyNews, type Item, type News, SILENCE_MS } from "../domain/attention/list.ts";
import { type Finding, groupOf, type Report, toReport } from "../domain/attention/report.ts";
import type { ConditionType, EventType } from "../domain/attention/types.ts";
import type { Store } from "../store/store.ts";

/** How many different events, and as many conditions, a node keeps in memory. Further ones are dropped. */
export const MAX_WAITING = 500;
const REPEAT_MS = SILENCE_MS / 3;

/**
 * This node's way to "Needs attention". `report`, `raise` and `clear` only write to memory, so they never throw or wait,
 * and what they say outlasts an outage of the store. A command uses `reportAttention` instead.
 */
export class Attention {
  readonly #store: Store;
  readonly #clock: Clock;
  readonly #node: string;
  #events = new Map<string, Report>();
  readonly #conditions = new Map<string, Finding<ConditionType>>();
  /** A condition has a detail that the list has not been told. */
  #reworded = false;
  #flushing: Promise<unknown> = Promise.resolve();

  constructor(store: Store, clock: Clock, node: string) {
    this.#store = store;
    this.#clock = clock;
    this.#node = node;
  }

  /** Something happened. It stays on the list until an operator dismisses it. */
  report(finding: Finding<EventType>): void {
    this.#add(toReport(finding, this.#clock.now()));
  }

  /** Something is wrong now. It stays on the list until every node that raised it has cleared it, or stopped. */
  raise(finding: Finding<ConditionType>): void {
    const group = groupOf(toReport(finding, 0));
    const earlier = this.#conditions.get(group);
    if (earlier && earlier.detail !== finding.detail) this.#reworded = true;
    if (earlier || this.#conditions.size < MAX_WAITING) this.#conditions.set(group, finding);
  }

  clear(finding: Finding<ConditionType>): void {
    if (this.#conditions.size > 0) this.#conditions.delete(groupOf(toReport(finding, 0)));
  }

  /** Writes what has changed, if anything has. True if more is waiting. */
  flush(counted?: { counts: Report[]; at: number }): Promise<boolean> {
    const flushed = this.#flushing.then(() => this.#write(counted?.counts ?? null, counted?.at ?? this.#clock.now()));
    this.#flushing = flushed.catch(() => {});
    return flushed;
  }

  #add(report: Report): void {
    const earlier = this.#events.get(groupOf(report));
    if (!earlier && this.#events.size >= MAX_WAITING) return;
    this.#events.set(groupOf(report), { ...report, count: report.count + (earlier?.count ?? 0) });
  }

  async #write(counts: Report[] | null, now: number): Promise<boolean> {
    const { items, behind } = await this.#store.read.readAttention();
    const events = [...this.#events.values()];
    const conditions = [...this.#conditions.values()].map((finding) => toReport(finding, now));
    const news = { node: this.#node, now, events, conditions, counts };
    if (!behind && !this.#reworded && !changesList(items, news)) return false;

    this.#events = new Map();
    this.#reworded = false;
    try {
      return await this.#store.write.updateAttention(news);
    } catch (error) {
      for (const event of events) this.#add(event);
      throw error;
    }
  }
}

/** Whether the news is worth a write. A condition that is on the list already needs repeating only now and then. */
function changesList(items: Item[], news: News): boolean {
  const saidLately = new Set(items.filter(({ nodes }) => news.now - (nodes[news.node] ?? 0) < REPEAT_MS).map(groupOf));
  const after = applyNews(items, news);
  const isNews = (item: Item) => !items.includes(item) && !saidLately.has(groupOf(item));
  const observers = (list: Item[]) => list.flatMap(({ nodes }) => Object.keys(nodes)).length;
  return after.length !== items.length || after.some(isNews) || observers(after) !== observers(items);
}
