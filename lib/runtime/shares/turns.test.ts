import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { afterEach, expect, test, vi } from "vitest";
import { KIB, MIB } from "../../base/util/units.ts";
import { Rests } from "./rests.ts";
import { Shares } from "./shares.ts";
import { Ticket } from "./ticket.ts";

afterEach(() => void vi.useRealTimers());

/** The loop turns as ever, but time passes only when the test says so. */
const stopTheClock = () => vi.useFakeTimers({ toFake: ["performance", "setTimeout", "clearTimeout"] });

function ticketOf(shares, owner, { api = "x", holds = 0 } = {}) {
  const ticket = new Ticket(shares);
  ticket.join(api, owner);
  ticket.hold("request_memory", holds);
  return ticket;
}

test("a thread's time goes by API and then by customer, however long or many the steps", async () => {
  vi.useFakeTimers();
  const shares = new Shares();
  for (const [api, owner, ms] of [
    ["x", "slow", 50],
    ["x", "quick", 1],
    ["y", "apart", 5],
  ]) {
    const ticket = ticketOf(shares, owner, { api });
    for (let i = 0; i < 2000; i++) void ticket.onBodyThread(() => new Promise((done) => setTimeout(done, ms)));
  }
  await vi.advanceTimersByTimeAsync(4000);
  const used = ["x slow", "x quick", "y apart"].map((key) => shares.usage.byOwner.get(key).threadMs.body_thread);
  expect(used.map((ms) => Math.round(ms / 200) * 200)).toEqual([1000, 1000, 2000]);
});

test("one turn of the loop moves 256 KiB, however many streams wait, and their owners get the same", async () => {
  stopTheClock();
  const shares = new Shares();
  const order = [];
  const read = (owner) =>
    ticketOf(shares, owner)
      .pace(128 * KIB)
      .then(() => order.push(owner));
  const all = Promise.all([..."aaaaaabb"].map(read));
  await setImmediate();
  expect(order).toEqual(["a", "b"]);
  await all;
  expect(order.join("")).toBe("ababaaaa");
});

test.each([
  ["short, and bring connections", 2, true, 2],
  ["short", 2, false, 8],
  ["long, and bring connections", 24, true, 24],
  ["very long", 100, false, 64],
])("in eight turns of the loop that are %s, bulk work keeps its due pace", async (_, turnMs, arrive, expected) => {
  stopTheClock();
  const shares = new Shares();
  let done = 0;
  const steps = Array.from({ length: 100 }, () =>
    ticketOf(shares, "a")
      .pace()
      .then(() => done++),
  );
  for (let turn = 0; turn < 8; turn++) {
    if (arrive) shares.requestTurns.noteArrival();
    vi.advanceTimersByTime(turnMs);
    await setImmediate();
  }
  expect(done).toBe(expected);
  await Promise.all(steps);
});

/** Does three pieces of work at once, each of these steps, and says when each step began. */
async function startsOf(stepsMs, { holds = MIB, hasCompany }) {
  stopTheClock();
  const shares = new Shares();
  const began = performance.now();
  const starts = [];
  const work = async (ticket) => {
    for (const [i, ms] of stepsMs.entries()) {
      await (i === 0 ? ticket.turn() : ticket.goOn());
      starts.push(performance.now() - began);
      vi.advanceTimersByTime(ms);
    }
  };
  // Real collections would be put down to it.
  vi.spyOn(PerformanceObserver.prototype, "observe").mockImplementation(() => {});
  for (let i = 0; i < 3; i++) void work(ticketOf(shares, "heavy", { holds }));
  if (hasCompany) ticketOf(shares, "other").share.add("calls", 1);
  while (starts.length < 3 * stepsMs.length) {
    const before = starts.length;
    await setImmediate().then(setImmediate);
    if (starts.length === before) vi.advanceTimersToNextTimer();
  }
  return starts;
}

test.each([
  ["alone, an owner of long steps has two thirds of the thread", [50], {}, [0, 75, 150]],
  ["beside another, it has a fifth", [50], { hasCompany: true }, [0, 250, 500]],
  ["one that holds little is excused once", [50], { holds: 0, hasCompany: true }, [0, 50, 300]],
  ["alone, short steps earn no rest", [3, 2], {}, [0, 3, 5, 8, 10, 13]],
  ["short work earns no rest", [1, 1], { hasCompany: true }, [0, 1, 2, 3, 4, 5]],
  ["a piece of work is finished before the rest that it earns", [3, 2], { hasCompany: true }, [0, 3, 25, 28, 50, 53]],
])("%s", async (_, stepsMs, options, expected) => {
  expect(await startsOf(stepsMs, options)).toEqual(expected);
});

test("an owner that rests holds up nobody else, and cannot end its rest by ending its call", async () => {
  stopTheClock();
  const shares = new Shares();
  const heavy = ticketOf(shares, "heavy", { holds: MIB });
  await heavy.turn();
  vi.advanceTimersByTime(50);
  await setImmediate();
  heavy.leave();
  const first = await Promise.race(
    ["heavy", "other"].map((owner) =>
      ticketOf(shares, owner)
        .turn()
        .then(() => owner),
    ),
  );
  expect(first).toBe("other");
});

test("a long collection of garbage is put down to the owner that holds most", async () => {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  const shares = new Shares();
  const rests = new Rests(() => {});
  const given = vi.spyOn(rests, "give");
  for (const [owner, holds] of Object.entries({ small: 0, most: 9 * MIB, some: MIB }))
    rests.note(ticketOf(shares, owner, { holds }).share, 0, 0);
  const tree = Array.from({ length: 1_000_000 }, () => ({}));
  collect();
  while (given.mock.calls.length === 0) await setImmediate();
  expect(new Set(given.mock.calls.map(([share]) => share.name))).toEqual(new Set(["most"]));
  expect(tree).toHaveLength(1_000_000);
  vi.runAllTimers();
});
