import { expect, test } from "vitest";
import { keepingUp } from "./keep-up.ts";
import { Shares } from "./shares/shares.ts";

/** A table with `due` old rows. `share` is the part of each step's rows that another node did not delete first. */
function sweeping(due, share = 1) {
  const shares = new Shares();
  const limits = [];
  const run = keepingUp(shares, async (limit) => {
    limits.push(limit);
    const deleted = Math.floor(Math.min(limit, due) * share);
    due -= deleted;
    return { deleted, more: due > 0 };
  });
  async function tick(calls) {
    shares.entered += calls;
    return run();
  }
  return { tick, limits, left: () => due };
}

test("a backlog shrinks fast on a quiet node, a little faster than calls come on a busy one, and by bounded steps", async () => {
  const { tick, limits } = sweeping(100_000);
  for (const calls of [0, 300, 300, 2500, 0, 0, 0]) expect(await tick(calls)).toBe(true);
  expect(limits).toEqual([500, 350, 350, 1000, 1000, 550, 500]);
});

test("rows that another node deleted first are still owed", async () => {
  const { tick, left } = sweeping(100_000, 0.5);
  for (let i = 0; i < 100; i++) await tick(300);
  expect(100_000 - left()).toBeGreaterThan(100 * 300 - 1000);
});

test("calls owe nothing while no row is due", async () => {
  const { tick, limits } = sweeping(0);
  for (const calls of [3000, 3000, 0]) expect(await tick(calls)).toBe(false);
  expect(limits.at(-1)).toBe(500);
});
