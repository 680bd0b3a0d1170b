import { beforeEach, describe, expect, test } from "vitest";
import { admit, admitted, KINDS, MINUTE, newRule, T0, used } from "./testing/fixtures.ts";
import type { Counters, Rule } from "./types.ts";

describe.each(KINDS)("counters $kind", ({ open }) => {
  let counters: Counters;
  beforeEach(() => {
    counters = open();
  });

  describe("a fixed window", () => {
    test("ends with the clock's minute, whenever its first call came", async () => {
      const rule = newRule({ window: "fixed", limit: 1 });
      const at = T0 + 45_000;
      const first = await admit(counters, rule, at);
      expect(first).toEqual({ rule, used: 1, resetAt: T0 + MINUTE, at, refusedBy: null, retryAt: at });
      expect(await admit(counters, rule, T0 + MINUTE - 1)).toMatchObject({ refusedBy: "window", retryAt: T0 + MINUTE });
      expect(await admit(counters, rule, T0 + MINUTE)).toMatchObject({ refusedBy: null, used: 1 });
    });

    test("is not reopened by a node whose clock is still in the last one", async () => {
      const rule = newRule({ window: "fixed" });
      expect(await admitted(counters, rule, T0 + 500, 2)).toBe(2);
      expect(await admitted(counters, rule, T0 - 1_500, 2)).toBe(1);
      expect(await admit(counters, rule, T0 + 600)).toMatchObject({ refusedBy: "window", retryAt: T0 + MINUTE });
    });
  });

  describe("a pool that counts quantities", () => {
    test("refuses an amount that doesn't fit, until enough has been freed", async () => {
      const rule = newRule({ limit: 100, counts: ["output"] });
      for (const second of [0, 10, 20]) await admit(counters, rule, T0 + second * 1000, 30);
      const refused = await admit(counters, rule, T0 + 30_000, 41);
      expect(refused).toMatchObject({ refusedBy: "window", used: 90, retryAt: T0 + 10_000 + MINUTE });
      expect(await admit(counters, rule, T0 + 30_000, 10)).toMatchObject({ refusedBy: null, used: 100 });
    });

    test("gives back to the second that was taken from, and counts an excess from now, past the limit", async () => {
      const rule = newRule({ limit: 100, counts: ["output"] });
      const usedAt = async (ms: number) => (await admit(counters, rule, T0 + ms, 101)).used;
      await admit(counters, rule, T0, 60);
      await admit(counters, rule, T0 + 10_000, 40);
      counters.correct(rule, T0 + 20_000, -55, T0);
      expect(await usedAt(20_000)).toBe(45);
      counters.correct(rule, T0 + 30_000, 200, T0 + 10_000);
      expect([await usedAt(30_000), await usedAt(60_000), await usedAt(70_000)]).toEqual([245, 240, 200]);

      // What has left the window by itself is not given back a second time.
      counters.correct(rule, T0 + 70_000, -40, T0 + 10_000);
      expect([await usedAt(70_000), await usedAt(90_000)]).toEqual([200, 0]);
    });
  });

  describe("a sliding window", () => {
    test("frees each slot a window after its call, across the clock's minute", async () => {
      const rule = newRule({ limit: 2 });
      await admit(counters, rule, T0 + 50_250);
      await admit(counters, rule, T0 + 55_000);
      expect(await admit(counters, rule, T0 + 110_249)).toMatchObject({ refusedBy: "window", retryAt: T0 + 110_250 });
      expect(await admit(counters, rule, T0 + 110_250)).toMatchObject({ refusedBy: null, resetAt: T0 + 115_000 });
    });

    test("frees the calls of one second with the last of them", async () => {
      const rule = newRule({ limit: 2 });
      await admit(counters, rule, T0);
      await admit(counters, rule, T0 + 999);
      expect(await used(counters, rule, T0 + MINUTE + 998)).toBe(2);
      expect(await used(counters, rule, T0 + MINUTE + 999)).toBe(0);
    });

    test("counts a call a second exactly, an hour long and under a limit of a billion", async () => {
      const rule = newRule({ limit: 1e9, windowMs: 60 * MINUTE });
      const seconds = Array.from({ length: 5_000 }, (_, second) => second);
      const counts = [];
      for (const second of seconds) counts.push((await admit(counters, rule, T0 + second * 1000)).used);
      expect(counts).toEqual(seconds.map((second) => Math.min(second + 1, 3600)));
    });

    test("keeps a slower node's call for as long as the faster node's before it", async () => {
      const rule = newRule({ limit: 2 });
      await admit(counters, rule, T0 + 2_000);
      await admit(counters, rule, T0);
      expect(await admit(counters, rule, T0 + MINUTE)).toMatchObject({ used: 2, retryAt: T0 + MINUTE + 2_000 });
    });

    test("under a lowered limit, names the time at which enough slots are free", async () => {
      const rule = newRule({ limit: 10 });
      for (let second = 0; second < 10; second++) await admit(counters, rule, T0 + second * 1000);
      const lowered = { ...rule, limit: 3 };
      const { used, retryAt } = await admit(counters, lowered, T0 + 10_000);
      expect({ used, retryAt }).toEqual({ used: 10, retryAt: T0 + MINUTE + 7_000 });
      expect(await admitted(counters, lowered, retryAt - 1, 1)).toBe(0);
      expect(await admitted(counters, lowered, retryAt, 2)).toBe(1);
    });
  });

  describe.each(["fixed", "sliding"] as const)("either window: %s", (window) => {
    test("admits exactly the limit of many calls at once, and counts no refusal", async () => {
      const rule = newRule({ window, limit: 150 });
      expect(await admitted(counters, rule, T0, 250)).toBe(150);
      expect(await admitted(counters, rule, T0 + 30_000, 10)).toBe(0);
      expect(await admitted(counters, rule, T0 + MINUTE, 250)).toBe(150);
    });

    test("applies a raised limit to what is already used", async () => {
      const rule = newRule({ window });
      await admitted(counters, rule, T0, 3);
      expect(await admitted(counters, { ...rule, limit: 5 }, T0, 5)).toBe(2);
    });

    test("admits nothing under a limit of 0, and asks for a window's wait", async () => {
      const decision = await admit(counters, newRule({ window, limit: 0 }), T0);
      expect(decision).toMatchObject({ refusedBy: "window", used: 0, retryAt: T0 + MINUTE });
    });

    test("caps each clock second by burst, and a burst refusal leaves the window untouched", async () => {
      const rule = newRule({ window, limit: 10, burst: 2 });
      expect(await admitted(counters, rule, T0 + 900, 5)).toBe(2);
      expect(await admit(counters, rule, T0 + 999)).toMatchObject({ refusedBy: "burst", used: 2, retryAt: T0 + 1000 });
      expect(await admitted(counters, rule, T0 + 1000, 5)).toBe(2);
    });

    test("blames the window when both limits are spent", async () => {
      const rule = newRule({ window, limit: 2, burst: 2 });
      await admitted(counters, rule, T0, 2);
      expect(await admit(counters, rule, T0 + 1)).toMatchObject({ refusedBy: "window", retryAt: T0 + MINUTE });
    });

    test("gives nodes two seconds apart one burst between them", async () => {
      const rule = newRule({ window, limit: 100, burst: 2 });
      const refusals = [];
      for (const skew of [2_000, 0, 2_000, 0]) refusals.push((await admit(counters, rule, T0 + skew)).refusedBy);
      expect(refusals).toEqual([null, null, "burst", "burst"]);
    });

    test("when the clock is set back an hour, keeps the count for one more window and no longer", async () => {
      const rule = newRule({ window });
      for (const second of [0, 1, 2]) await admit(counters, rule, T0 + second * 1000);
      const earlier = T0 - 60 * MINUTE;
      expect(await admit(counters, rule, earlier)).toMatchObject({ used: 3, retryAt: earlier + MINUTE });
      expect(await admitted(counters, rule, earlier + MINUTE - 1, 1)).toBe(0);
      expect(await admitted(counters, rule, earlier + MINUTE, 5)).toBe(3);
    });
  });

  test.each<Partial<Rule>>([
    { customerId: "cus_other" },
    { apiKeyId: "key_other" },
    { apiKeyId: null },
    { pool: "write:other" },
    { windowMs: 1000 },
    { window: "fixed" },
  ])("a rule with %o has a counter of its own", async (difference) => {
    const rule = newRule({ apiKeyId: "key_first" });
    await admitted(counters, rule, T0, 3);
    expect(await admitted(counters, { ...rule, ...difference }, T0, 5)).toBe(3);
    expect(await admitted(counters, rule, T0, 1)).toBe(0);
  });

  test("usage reads many windows in the order given, and counts nothing", async () => {
    const rules = Array.from({ length: 250 }, () => newRule());
    for (const [index, rule] of rules.entries()) await admitted(counters, rule, T0, index % 4);
    const expected = rules.map((rule, index) => ({ rule, used: index % 4, resetAt: T0 + MINUTE }));
    expect(await counters.usage(rules, T0)).toEqual(expected);
    expect(await counters.usage(rules, T0)).toEqual(expected);
  });

  test("a sweep keeps a window that has not ended", async () => {
    const rule = newRule();
    await admit(counters, rule, T0);
    counters.sweep(T0 + MINUTE - 1);
    expect(await used(counters, rule, T0 + MINUTE - 1)).toBe(1);
  });
});
