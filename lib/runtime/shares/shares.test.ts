import { setImmediate } from "node:timers/promises";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { MIB } from "../../base/util/units.ts";
import { Countdown } from "./countdown.ts";
import { RESOURCES } from "./resources.ts";
import { Shares } from "./shares.ts";
import { Ticket } from "./ticket.ts";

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
  new Countdown(other, 1000, onTimeout);
  await vi.advanceTimersByTimeAsync(60_000);
  expect(await refused).toEqual({ share: "customer", resource: "request_memory" });
  first.leave();
  await admitted;

  // The time that it waited did not count against its timeout.
  await vi.advanceTimersByTimeAsync(990);
  expect(onTimeout).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(20);
  expect(onTimeout).toHaveBeenCalledOnce();
});

test("a short wait puts a timeout off by only that long, and not once it has been restarted", async () => {
  vi.useFakeTimers();
  const call = { waitedMs: 5 };
  const began = performance.now();
  const ends = [];
  const [, restarted] = [1, 2].map(() => new Countdown(call, 1000, () => ends.push(performance.now() - began)));
  call.waitedMs += 30;
  await vi.advanceTimersByTimeAsync(1010);
  restarted.restart();
  await vi.advanceTimersByTimeAsync(5000);
  expect(ends).toEqual([1030, 2010]);
});
