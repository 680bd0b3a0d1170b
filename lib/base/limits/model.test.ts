import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { redisUrl } from "../../../e2e/support/services.ts";
import { admit, KINDS, newRule, openCounters, T0 } from "./testing/fixtures.ts";
import type { Rule } from "./types.ts";

const RUNS = { seed: 20300101, numRuns: 120 };

const shapes = fc.record({
  window: fc.constantFrom("fixed" as const, "sliding" as const),
  windowMs: fc.constantFrom(1000, 3000, 10_000),
});

/** Multiples of 250 ms land on the edges of seconds and windows. The limits change from call to call. */
const callsWith = (gap: fc.Arbitrary<number>) =>
  fc.array(
    fc.record({
      gapMs: fc.oneof(gap, fc.constantFrom(0, 1, 249, 250, 500, 1000)),
      limit: fc.integer({ min: 1, max: 9 }),
      burst: fc.option(fc.integer({ min: 1, max: 4 }), { freq: 2 }),
    }),
    { minLength: 20, maxLength: 80 },
  );

/** Brute force over every admitted call: the least and the most that a window may count at `now`. */
function bounds(times: number[], { window, windowMs }: Rule, now: number) {
  const count = (counts: (time: number) => boolean) => times.filter(counts).length;
  const inFixed = count((time) => Math.floor(time / windowMs) === Math.floor(now / windowMs));
  return {
    least: window === "fixed" ? inFixed : count((time) => time > now - windowMs),
    most: window === "fixed" ? inFixed : count((time) => time > now - windowMs - 1000),
    inSecond: count((time) => Math.floor(time / 1000) === Math.floor(now / 1000)),
  };
}

describe.each(KINDS)("counters $kind", ({ open }) => {
  test("decide as a count of every call would, freeing a slot at most a second late", async () => {
    const counters = open();
    const property = fc.asyncProperty(shapes, callsWith(fc.nat(4000)), async (shape, calls) => {
      const base = newRule(shape);
      const times: number[] = [];
      let now = T0;
      for (const { gapMs, ...limits } of calls) {
        now += gapMs;
        const rule = { ...base, ...limits };
        const { least, most, inSecond } = bounds(times, rule, now);
        const { used, refusedBy } = await admit(counters, rule, now);
        const before = refusedBy ? used : used - 1;

        expect(before).toBeGreaterThanOrEqual(least);
        expect(before).toBeLessThanOrEqual(most);
        expect(refusedBy).toBe(before >= rule.limit ? "window" : inSecond >= (rule.burst ?? Infinity) ? "burst" : null);
        if (!refusedBy) times.push(now);
      }
    });
    await fc.assert(property, RUNS);
  });

  test("admit a refused call at its retryAt and not before, on clocks up to two seconds apart", async () => {
    const counters = open();
    const skews = fc.infiniteStream(fc.constantFrom(0, 0, 700, 2000));
    const property = fc.asyncProperty(shapes, callsWith(fc.nat(300)), skews, async (shape, calls, skew) => {
      const base = newRule(shape);
      let trueTime = T0;
      for (const { gapMs, ...limits } of calls) {
        trueTime += gapMs;
        const rule = { ...base, ...limits };
        const now = trueTime + skew.next().value;
        const { refusedBy, retryAt } = await admit(counters, rule, now);
        if (!refusedBy) continue;

        expect(retryAt).toBeGreaterThan(now);
        expect((await admit(counters, rule, retryAt - 1)).refusedBy).not.toBeNull();
        expect((await admit(counters, rule, retryAt)).refusedBy).toBeNull();
        trueTime += retryAt - now;
      }
    });
    await fc.assert(property, RUNS);
  });
});

test("both kinds of counter give the same decisions, however the clock jumps", async () => {
  const local = openCounters().counters;
  const redis = openCounters({ redisUrl: redisUrl() }).counters;
  const jumps = fc.integer({ min: -9000, max: 9000 });
  const property = fc.asyncProperty(shapes, callsWith(jumps), async (shape, calls) => {
    const base = newRule(shape);
    let now = T0;
    for (const { gapMs, ...limits } of calls) {
      now += gapMs;
      const rule = { ...base, ...limits };
      expect(await admit(redis, rule, now)).toEqual(await admit(local, rule, now));
    }
  });
  await fc.assert(property, RUNS);
});

test("both kinds of counter agree on amounts and their corrections", async () => {
  const both = [openCounters().counters, openCounters({ redisUrl: redisUrl() }).counters];
  const step = fc.record({
    gapMs: fc.integer({ min: -6000, max: 6000 }).map((ms) => (ms < -5500 ? ms : Math.abs(ms) >> 2)),
    amount: fc.integer({ min: 1, max: 50 }),
    used: fc.option(fc.nat(70)),
  });
  const property = fc.asyncProperty(shapes, fc.array(step, { minLength: 20 }), async (shape, steps) => {
    const rule = newRule({ ...shape, limit: 100, counts: ["output"] });
    const running: { amount: number; at: number }[] = [];
    let now = T0;
    for (const { gapMs, amount, used } of steps) {
      now += gapMs;
      const ended = used === null ? undefined : running.shift();
      for (const counters of both) if (ended) counters.correct(rule, now, (used ?? 0) - ended.amount, ended.at);
      const [local, shared] = await Promise.all(both.map((counters) => admit(counters, rule, now, amount)));
      expect(shared).toEqual(local);
      expect(local?.used).toBeGreaterThanOrEqual(0);
      if (!local?.refusedBy) running.push({ amount, at: now });
    }
  });
  await fc.assert(property, { ...RUNS, numRuns: 60 });
});
