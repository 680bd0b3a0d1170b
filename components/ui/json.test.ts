import fc from "fast-check";
import { expect, test } from "vitest";
import { indentJson } from "./json.ts";

test("JSON is indented as JSON.stringify would", () => {
  fc.assert(
    fc.property(fc.jsonValue({ maxDepth: 5 }), (value) => {
      expect(indentJson(JSON.stringify(value))).toBe(JSON.stringify(value, null, 2));
    }),
  );
});

test("a long number keeps its digits, and other text is left alone", () => {
  expect(indentJson('{ "id" :12345678901234567890.10}')).toBe('{\n  "id": 12345678901234567890.10\n}');
  expect(indentJson("name=Ada")).toBeUndefined();
});
