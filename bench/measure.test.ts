import { expect, test } from "vitest";
import { FIRST_CALLS } from "./load.ts";
import { checkStored, percentile } from "./measure.ts";
import { ORDER } from "./work.mjs";

test("the body is the 200 bytes that the method states", () => {
  expect(Buffer.byteLength(JSON.stringify(ORDER))).toBe(200);
});

test("first calls must leave a record each, and at most one more for each connection", () => {
  const check = (stored: number) => () => checkStored(stored, { answers: 1000 }, FIRST_CALLS);
  expect(check(999)).toThrow("999 stored records");
  expect(check(1000)).not.toThrow();
  expect(check(1064)).not.toThrow();
  expect(check(1065)).toThrow("1065 stored records");
});

test("replays must leave no record", () => {
  const check = (stored: number) => () => checkStored(stored, { answers: 1000 }, { ...FIRST_CALLS, replayKeys: ["a"] });
  expect(check(0)).not.toThrow();
  expect(check(1)).toThrow("1 stored records");
});

test("a percentile is a measured value, by numeric rank", () => {
  expect(percentile([100, 9, 20], 50)).toBe(20);
  expect(percentile([100, 9, 20], 95)).toBe(100);
});
