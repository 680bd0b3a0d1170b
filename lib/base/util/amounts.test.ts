import { expect, test } from "vitest";
import { parseAmount } from "./amounts.ts";

test("an amount is read exactly, or not at all", () => {
  const dollars = (text) => parseAmount(text, { currency: "USD", decimals: 2 });
  expect(["19.99", " 1,200 ", ".5", "1.100"].map(dollars)).toEqual([1999, 120_000, 50, 110]);
  for (const text of ["", ".", "12,50", "0,500", "1.005", "-1", "1e3"]) expect(dollars(text), text).toBeUndefined();
  expect(["35", "35.0", "35.5"].map((text) => parseAmount(text, "credits"))).toEqual([35, 35, undefined]);
});
