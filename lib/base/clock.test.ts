import fc from "fast-check";
import { expect, test } from "vitest";
import { fakeMachine } from "../testing/machine.ts";
import { credentialTime, HOLD_MS, SteadyClock } from "./clock.ts";
import { DAY, HOUR } from "./util/time.ts";

function start() {
  const machine = fakeMachine();
  const clock = new SteadyClock(machine);
  const jumps = [];
  clock.onJump = (byMs) => jumps.push(byMs);
  return { machine, clock, jumps, began: clock.now() };
}

test.each([400 * DAY, -400 * DAY])("a jump of %d ms is followed once it has held for ten minutes", (byMs) => {
  const { machine, clock, jumps, began } = start();
  machine.jump(byMs);
  expect(clock.now()).toBe(began);
  expect(credentialTime(clock)).toBe(began + Math.max(byMs, 0));
  machine.pass(HOLD_MS - 1);
  expect(clock.now()).toBe(began + HOLD_MS - 1);
  machine.pass(1);
  expect(clock.now()).toBe(began + HOLD_MS + byMs);
  expect(jumps).toEqual([byMs]);
});

test("a sleep and a small correction are no jumps", () => {
  const { machine, clock, jumps, began } = start();
  machine.sleep(9 * HOUR);
  expect(clock.now()).toBe(began + 9 * HOUR);
  machine.jump(-800);
  expect(clock.now()).toBe(began + 9 * HOUR - 800);
  expect(jumps).toEqual([]);
});

test("whatever wrong times come and go within ten minutes each, the time stays the true one", () => {
  const step = fc.record({
    wrongByDays: fc.integer({ min: -999, max: 999 }),
    forMs: fc.nat(HOLD_MS - 1),
    sleepHours: fc.nat(2),
  });
  const property = fc.property(fc.uniqueArray(step, { selector: ({ wrongByDays }) => wrongByDays }), (steps) => {
    const { machine, clock, began } = start();
    let truth = began;
    for (const { wrongByDays, forMs, sleepHours } of steps) {
      machine.sleep(sleepHours * HOUR);
      machine.jump(wrongByDays * DAY);
      expect(clock.now()).toBe(truth + sleepHours * HOUR);
      machine.pass(forMs);
      truth += sleepHours * HOUR + forMs;
      expect(clock.now()).toBe(truth);
      machine.jump(-wrongByDays * DAY);
    }
  });
  fc.assert(property, { seed: 400 });
});
