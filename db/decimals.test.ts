import fc from "fast-check";
import { expect, test } from "vitest";
import { addDecimals, sumDecimalList } from "./decimals.ts";

test("a list of decimals sums to what adding them one by one gives", () => {
  const decimal = fc.stringMatching(/^-?\d{1,20}(\.\d{1,30})?$/);
  fc.assert(
    fc.property(fc.array(decimal), (values) => {
      expect(sumDecimalList(values.join() || null)).toBe(values.reduce(addDecimals, "0"));
    }),
  );
});
