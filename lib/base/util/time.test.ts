import fc from "fast-check";
import { expect, test } from "vitest";
import { DAY, dayOf, monthOf, startOfMonth } from "./time.ts";

test("a time's day and month are right whatever was asked before, on both sides of midnight", () => {
  const time = fc.tuple(fc.integer({ min: 21_200, max: 21_260 }), fc.constantFrom(-1, 0, 1, DAY / 2));
  fc.assert(
    fc.property(time, ([day, ms]) => {
      const date = new Date(day * DAY + ms);
      expect(dayOf(+date)).toBe(date.toISOString().slice(0, 10));
      expect(monthOf(+date)).toBe(date.toISOString().slice(0, 7));
      expect(startOfMonth(+date)).toBe(Date.UTC(date.getUTCFullYear(), date.getUTCMonth()));
    }),
    { seed: 1, numRuns: 500 },
  );
});
