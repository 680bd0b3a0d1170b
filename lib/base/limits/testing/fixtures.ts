import { randomUUID } from "node:crypto";
import { pino } from "pino";
import { onTestFinished } from "vitest";
import { redisUrl } from "../../../../e2e/support/services.ts";
import { type CountersOptions, createCounters } from "../counters.ts";
import type { Counters, Decision, Rule } from "../types.ts";

/** The start of a clock hour. */
export const T0 = Date.UTC(2030, 0, 1);
export const MINUTE = 60_000;

/** A rule for a new customer, so that tests never share a counter by accident. */
export function newRule(changes: Partial<Rule> = {}): Rule {
  return {
    customerId: `cus_${randomUUID()}`,
    apiKeyId: null,
    pool: "write",
    limit: 3,
    burst: null,
    windowMs: MINUTE,
    window: "sliding",
    ...changes,
  };
}

/** Counters that close with the test, and the lines that they log. */
export function openCounters(options: Omit<CountersOptions, "logger"> = {}): { counters: Counters; log: string[] } {
  const log: string[] = [];
  const counters = createCounters({ ...options, logger: pino({}, { write: (line) => log.push(line) }) });
  onTestFinished(() => counters.close());
  return { counters, log };
}

export const KINDS = [
  { kind: "in process", open: () => openCounters().counters },
  { kind: "in Redis", open: () => openCounters({ redisUrl: redisUrl() }).counters },
];

/** One call, which must be decided by the counters under test and not by a fallback. */
export async function admit(counters: Counters, rule: Rule, now: number, amount = 1): Promise<Decision> {
  const decision = await counters.admit(rule, now, "refuse", amount);
  if (!decision) throw new Error("The counters are down");
  return decision;
}

/** Makes `calls` calls at once, and returns how many were admitted. */
export async function admitted(counters: Counters, rule: Rule, now: number, calls: number): Promise<number> {
  const decisions = await Promise.all(Array.from({ length: calls }, () => admit(counters, rule, now)));
  return decisions.filter(({ refusedBy }) => refusedBy === null).length;
}

export async function used(counters: Counters, rule: Rule, now: number): Promise<number | undefined> {
  const [usage] = await counters.usage([rule], now);
  return usage?.used;
}
