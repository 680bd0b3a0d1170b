import type { Counters, Decision, Rule, Usage, WhenDown } from "./types.ts";
import { Window } from "./window.ts";

const OWNERS_PER_SWEEP = 5_000;

interface Counter {
  rule: Rule;
  window: Window;
}

const ownerOf = (rule: Rule) => rule.apiKeyId ?? rule.customerId;

/** An edited limit or burst keeps its counter. A window of another length or kind starts a new one. */
function shareCounter(a: Rule, b: Rule): boolean {
  return a.pool === b.pool && a.windowMs === b.windowMs && a.window === b.window && a.customerId === b.customerId;
}

/** Counters in this process's memory. */
export class LocalCounters implements Counters {
  /** An owner has a handful of pools, and scanning them is cheaper than building a composite key for each call. */
  readonly #byOwner = new Map<string, Counter[]>();
  #sweeping = this.#byOwner.entries();

  /** The number of customers and API keys that have a counter. */
  get size(): number {
    return this.#byOwner.size;
  }

  admit(rule: Rule, now: number, _whenDown?: WhenDown, amount = 1): Decision {
    return (this.#find(rule) ?? this.#add(rule)).admit(rule, now, amount);
  }

  correct(rule: Rule, now: number, by: number, takenAt: number): void {
    (this.#find(rule) ?? this.#add(rule)).correct(rule, now, by, takenAt);
  }

  async usage(rules: Rule[], now: number): Promise<Usage[]> {
    return rules.map((rule) => (this.#find(rule) ?? new Window()).usage(rule, now));
  }

  status(): "local" {
    return "local";
  }

  sweep(now: number): void {
    const isLive = ({ window }: Counter) => !window.hasEnded(now);
    for (let visited = 0; visited < OWNERS_PER_SWEEP; visited++) {
      const next = this.#sweeping.next();
      if (next.done) {
        this.#sweeping = this.#byOwner.entries();
        return;
      }
      const [owner, counters] = next.value;
      if (!counters.some(isLive)) this.#byOwner.delete(owner);
      else if (!counters.every(isLive)) this.#byOwner.set(owner, counters.filter(isLive));
    }
  }

  async close(): Promise<void> {
    this.#byOwner.clear();
  }

  #find(rule: Rule): Window | undefined {
    return this.#byOwner.get(ownerOf(rule))?.find((counter) => shareCounter(counter.rule, rule))?.window;
  }

  #add(rule: Rule): Window {
    const owner = ownerOf(rule);
    const window = new Window();
    this.#byOwner.set(owner, [...(this.#byOwner.get(owner) ?? []), { rule, window }]);
    return window;
  }
}
