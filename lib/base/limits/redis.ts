import { LocalCounters } from "./local.ts";
import type { RedisLink } from "./redis-link.ts";
import type { Check } from "./redis-script.ts";
import type { Counters, Decision, Rule, Usage, WhenDown } from "./types.ts";

/** Redis does nothing else while a script runs, so each run is kept to a millisecond or so. */
const CHECKS_PER_RUN = 100;

interface Waiting extends Check {
  whenDown?: WhenDown;
  /** Nobody waits for a correction. */
  resolve?(decision: Decision | null): void;
}

/** Counters that all nodes share. The decisions of one turn of the event loop travel as one script call. */
export class RedisCounters implements Counters {
  readonly #link: RedisLink;
  /** Also follows what Redis admits here, so that an outage hands nobody a fresh allowance on this node. */
  readonly #local = new LocalCounters();
  #waiting: Waiting[] = [];

  constructor(link: RedisLink) {
    this.#link = link;
  }

  admit(rule: Rule, now: number, whenDown: WhenDown, amount = 1): Promise<Decision | null> {
    return new Promise((resolve) => this.#enqueue({ rule, now, amount, whenDown, resolve }));
  }

  correct(rule: Rule, now: number, by: number, takenAt: number): void {
    this.#local.correct(rule, now, by, takenAt);
    this.#enqueue({ rule, now, amount: by, takenAt });
  }

  async usage(rules: Rule[], now: number): Promise<Usage[]> {
    const usage: Usage[] = [];
    // One run at a time, so that a long read never queues ahead of traffic.
    for (let start = 0; start < rules.length; start += CHECKS_PER_RUN) {
      const checks = rules.slice(start, start + CHECKS_PER_RUN).map((rule) => ({ rule, now, amount: 0 }));
      const answers = await this.#link.run(checks);
      if (!answers) return this.#local.usage(rules, now);
      usage.push(...answers.map(({ rule, used, resetAt }) => ({ rule, used, resetAt })));
    }
    return usage;
  }

  status(): "redis" | "fallback" {
    return this.#link.isDown ? "fallback" : "redis";
  }

  findFault(): Promise<string | null> {
    return this.#link.findFault();
  }

  sweep(now: number): void {
    this.#local.sweep(now);
  }

  async close(): Promise<void> {
    await Promise.all([this.#link.close(), this.#local.close()]);
  }

  #enqueue(check: Waiting): void {
    const waiting = this.#waiting.push(check);
    if (waiting === CHECKS_PER_RUN) void this.#flush();
    else if (waiting === 1) setImmediate(() => this.#flush());
  }

  async #flush(): Promise<void> {
    const calls = this.#waiting;
    if (calls.length === 0) return;
    this.#waiting = [];

    const decisions = await this.#link.run(calls);
    calls.forEach(({ rule, now, amount, whenDown, resolve }, index) => {
      if (!resolve) return;
      const shared = decisions?.[index];
      if (shared?.refusedBy === null) this.#local.admit(rule, now, whenDown, amount);
      resolve(shared ?? (whenDown === "local" ? this.#local.admit(rule, now, whenDown, amount) : null));
    });
  }
}
