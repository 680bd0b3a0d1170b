import Big from "big.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { formatCost } from "./amounts.ts";
import { costOf, roundUp, splitDecimal, sumDecimals } from "./decimal.ts";

test("costs are exact, and written without an exponent or trailing zeros", () => {
  expect(costOf(3, 0.1, 1)).toBe("0.3");
  expect(costOf(1, 1.5e-7, 1_000_000)).toBe("0.00000000000015");
  expect(costOf(12, 0.25, 1)).toBe("3");
  expect(sumDecimals(["0.1", 0.2, "0.70"])).toBe("1");
});

test("a cost is what big.js makes of it, or else that rounded up in its 18th place", () => {
  const Exact = Object.assign(Big(), { DP: 60 });
  const amount = fc.tuple(fc.nat(), fc.nat(12)).map(([digits, places]) => Number(`${digits}e-${places}`));
  fc.assert(
    fc.property(amount, amount, fc.constantFrom(1, 0.5, 3, 60, 1000, 1024, 1e6, 2 ** 30), (quantity, rate, per) => {
      const product = Exact(quantity).times(rate);
      const cost = product.div(per);
      const ends = cost.times(per).eq(product);
      expect(costOf(quantity, rate, per)).toBe((ends ? cost : cost.round(18, Big.roundUp)).toFixed());
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test("sixty seconds at 1 a minute come to a whole unit, one second at a time", () => {
  expect(splitDecimal(sumDecimals(Array(60).fill(costOf(1, 1, 60)))).whole).toBe(1);
  expect(splitDecimal(sumDecimals(Array(3).fill(costOf(20, 1, 60)))).whole).toBe(1);
});

test("a cost is shown with all its digits", () => {
  const dollars = ["0", "0.027", "60", "123456.5"].map((cost) => formatCost(cost, { currency: "USD", decimals: 2 }));
  expect(dollars).toEqual(["0.00 USD", "0.00027 USD", "0.60 USD", "1,234.565 USD"]);
  expect(["1", "1200.25"].map((cost) => formatCost(cost, "credits"))).toEqual(["1 credit", "1,200.25 credits"]);
});

test("only a fraction is rounded up", () => {
  expect(["0", "0.0001", "7", "7.5"].map(roundUp)).toEqual([0, 1, 7, 8]);
});
