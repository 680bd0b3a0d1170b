import { expect, test } from "vitest";
import { LocalCounters } from "./local.ts";
import { MINUTE, newRule, openCounters, T0, used } from "./testing/fixtures.ts";

test("without a Redis URL, calls are decided synchronously", () => {
  const { counters } = openCounters();
  expect(counters.status()).toBe("local");
  expect(counters.admit(newRule(), T0, "refuse")).toMatchObject({ used: 1, refusedBy: null });
});

test("sweeps forget ended windows, a bounded number at a time", () => {
  const counters = new LocalCounters();
  for (let customer = 0; customer < 8_000; customer++) counters.admit(newRule(), T0);

  counters.sweep(T0 + 2 * MINUTE);
  expect(counters.size).toBe(3_000);
  counters.sweep(T0 + 2 * MINUTE);
  expect(counters.size).toBe(0);
});

test("a sweep keeps a customer's longer window when the shorter one has ended", async () => {
  const counters = new LocalCounters();
  const short = newRule();
  const long = { ...short, pool: "reports", windowMs: 60 * MINUTE };
  counters.admit(short, T0);
  counters.admit(long, T0);

  counters.sweep(T0 + 2 * MINUTE);
  expect(await used(counters, long, T0 + 2 * MINUTE)).toBe(1);
});

test("reading usage creates no counter", async () => {
  const counters = new LocalCounters();
  await counters.usage([newRule()], T0);
  expect(counters.size).toBe(0);
});
