import { setImmediate } from "node:timers/promises";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { MIB } from "../../base/util/units.ts";
import { RESOURCES } from "./resources.ts";
import { Shares } from "./shares.ts";
import { Ticket } from "./ticket.ts";
import { Turns } from "./turns.ts";

afterEach(() => void vi.useRealTimers());

function callOf(shares, api, owner) {
  const ticket = new Ticket(shares);
  ticket.enter();
  try {
    ticket.join(api, owner);
    return ticket;
  } catch (problem) {
    ticket.leave();
    return problem;
  }
}

/** Opens calls for each owner in rotation until all are refused. Gives how many each got, and the last refusal. */
function flood(shares, api, owners) {
  const held = owners.map(() => 0);
  let refusal;
  for (let open = true; open; ) {
    open = false;
    for (const [i, owner] of owners.entries()) {
      const call = callOf(shares, api, owner);
      if (call instanceof Ticket) open = ++held[i] > 0;
      else refusal = call;
    }
  }
  return { held, detail: refusal.options.detail };
}

test("alone, a customer gets most of the node, and each that comes later still gets in", () => {
  const shares = new Shares();
  expect(flood(shares, "shop", ["a"])).toEqual({ held: [2880], detail: { share: "customer", resource: "calls" } });
  expect(["b", "c", "d", "e", "f"].map((owner) => flood(shares, "shop", [owner]).held[0])).toEqual([
    576, 115, 23, 4, 4,
  ]);
});

test("customers who all want more get the same, and however many they are, another API has room", () => {
  const three = flood(new Shares(), "shop", ["a", "b", "c"]).held;
  expect(Math.max(...three) - Math.min(...three)).toBeLessThanOrEqual(1);

  const shares = new Shares();
  const crowd = Array.from({ length: 1500 }, (_, i) => `c${i}`);
  expect(flood(shares, "stuck", crowd).detail).toEqual({ share: "api", resource: "calls" });
  expect(flood(shares, "shop", ["a"]).held[0]).toBeGreaterThan(250);
});

test("calls that take memory bit by bit all finish, within the capacity, and leave nothing behind", async () => {
  const calls = fc.array(
    fc.record({
      api: fc.constantFrom("x", "y"),
      owner: fc.nat(12),
      steps: fc.array(fc.integer({ min: 1, max: 5 * MIB }), { maxLength: 2 }),
    }),
    { minLength: 100, maxLength: 200 },
  );
  let waits = 0;
  const property = fc.asyncProperty(calls, async (calls) => {
    const shares = new Shares();
    let peak = 0;
    await Promise.all(
      calls.map(async ({ api, owner, steps }) => {
        const ticket = callOf(shares, api, `${owner}`);
        for (const bytes of steps) {
          const waiting = ticket.takeEventually("answer_memory", bytes);
          if (waiting) waits++;
          await waiting;
          peak = Math.max(peak, shares.node.held.answer_memory);
          await setImmediate();
        }
        ticket.leave();
      }),
    );
    // Beyond it: each API's oldest call, the one that crosses the line, and each customer's floor.
    expect(peak).toBeLessThan(RESOURCES.answer_memory.capacity + (2 * 15 + 26) * MIB);
    expect([shares.node.held, shares.inFlight, shares.waiters.size]).toEqual([
      { calls: 0, request_memory: 0, answer_memory: 0 },
      0,
      0,
    ]);
    expect([...shares.node.children.values()].map((api) => api.children.size + api.large.answer_memory.size)).toEqual([
      0, 0,
    ]);
  });
  await fc.assert(property, { seed: 20270104, numRuns: 30 });
  expect(waits).toBeGreaterThan(100);
});

test("a customer at its share of memory waits and is then refused, and one that holds nothing is not", async () => {
  vi.useFakeTimers();
  const shares = new Shares();
  const [first, second, other] = ["a", "a", "b"].map((owner) => callOf(shares, "shop", owner));
  expect(first.take("request_memory", 256 * MIB)).toBeUndefined();
  expect(callOf(shares, "shop", "a").take("request_memory", 40_000)).toBeUndefined();
  expect(callOf(shares, "shop", "c").take("request_memory", MIB)).toBeUndefined();

  const refused = second.take("request_memory", MIB).catch(({ options }) => options.detail);
  const admitted = other.take("request_memory", 10 * MIB);
  const onTimeout = vi.fn();
  other.setTimeout(onTimeout, 1000);
  await vi.advanceTimersByTimeAsync(60_000);
  expect(await refused).toEqual({ share: "customer", resource: "request_memory" });
  first.leave();
  await admitted;

  // The time that it waited did not count against its timeout.
  expect(onTimeout).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(2000);
  expect(onTimeout).toHaveBeenCalledOnce();
});

test("a thread's time goes by API and then by customer, however long or many the steps", async () => {
  vi.useFakeTimers();
  const { node } = new Shares();
  const used = { slow: 0, quick: 0, apart: 0 };
  const turns = new Turns("body_thread", 0, ({ name }, ms) => {
    used[name] += ms;
  });
  for (const [api, owner, ms] of [
    ["x", "slow", 50],
    ["x", "quick", 1],
    ["y", "apart", 5],
  ]) {
    for (let i = 0; i < 2000; i++) turns.add(node.child(api).child(owner), (done) => setTimeout(done, ms));
  }
  await vi.advanceTimersByTimeAsync(4000);
  expect(Object.values(used).map((ms) => Math.round(ms / 200) * 200)).toEqual([1000, 1000, 2000]);
});

test.each([
  ["alone, an owner has two thirds of the thread", false, { heavy: [0, 75, 150], other: [] }],
  [
    "beside another, it has a fifth, and the other's steps do not wait for its rest",
    true,
    { heavy: [0, 250, 500], other: [54, 304, 554] },
  ],
])("with steps of 50 ms: %s", async (_, hasCompany, expected) => {
  vi.useFakeTimers();
  const { node } = new Shares();
  const other = node.child("x").child("other");
  const turns = new Turns("request_thread", 0.5, () => {});
  const began = performance.now();
  const starts = { heavy: [], other: [] };
  const step = (name, ms) => (done) => {
    starts[name].push(performance.now() - began);
    if (ms > 0) setTimeout(done, ms);
    else done();
  };
  for (let i = 0; i < 3; i++) {
    turns.add(node.child("x").child("heavy"), step("heavy", 50));
    if (!hasCompany) continue;
    setTimeout(() => other.add("calls", 1), 250 * i + 10);
    setTimeout(() => turns.add(other, step("other", 0)), 250 * i + 20);
  }
  await vi.advanceTimersByTimeAsync(2000);
  expect(starts).toEqual(expected);
});

test("bulk work goes on one at a time in the turns of the loop, whose owners take them in rotation", async () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  const shares = new Shares();
  const order = [];
  const read = (owner) => {
    const ticket = new Ticket(shares);
    ticket.join("x", owner);
    return ticket.pace().then(() => order.push(owner));
  };
  const all = Promise.all([..."aaaabb"].map(read));
  await setImmediate();
  expect(order).toEqual(["a"]);
  await all;
  expect(order.join("")).toBe("ababaa");
});

test.each([
  ["short, and bring connections", 2, true, 2],
  ["short", 2, false, 8],
  ["long, and bring connections", 24, true, 24],
  ["very long", 100, false, 64],
])("in eight turns of the loop that are %s, bulk work keeps its due pace", async (_, turnMs, arrive, expected) => {
  vi.useFakeTimers({ toFake: ["performance"] });
  const { pacer } = new Shares();
  let done = 0;
  for (let i = 0; i < 100; i++) void pacer.next("a").then(() => done++);
  for (let turn = 0; turn < 8; turn++) {
    if (arrive) pacer.noteArrival();
    vi.advanceTimersByTime(turnMs);
    await setImmediate();
  }
  expect(done).toBe(expected);
});
