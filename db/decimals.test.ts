import Big from "big.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { sumDecimals } from "./decimals.ts";

test("decimals and numbers sum to what big.js makes of them", () => {
  const value = fc.oneof(
    fc.stringMatching(/^-?\d{1,20}(\.\d{1,30})?$/),
    fc.double({ noNaN: true, noDefaultInfinity: true }),
  );
  fc.assert(
    fc.property(fc.array(value), (values) => {
      expect(sumDecimals(values)).toBe(values.reduce((sum, next) => sum.plus(next), Big(0)).toFixed());
    }),
    { seed: 1, numRuns: 500 },
  );
});
