import fc from "fast-check";
import { expect, test } from "vitest";
import { setMember } from "./json-text.ts";

test("setting a member gives the same value as parsing, assigning and writing", () => {
  const object = fc.dictionary(fc.oneof(fc.constant("n"), fc.string()), fc.jsonValue({ maxDepth: 2 }));
  const property = fc.property(object, fc.constantFrom(0, 2), (value, indent) => {
    const text = JSON.stringify(value, null, indent);
    expect(JSON.parse(setMember(text, "n", "7"))).toEqual({ ...JSON.parse(text), n: 7 });
  });
  fc.assert(property, { seed: 20270103, numRuns: 1000 });
});

test("the other members stay as they were written, and so does what is no object", () => {
  expect(setMember('{"id":9007199254740993,"x":{"n":1.0}}', "n", "0")).toBe(
    '{"id":9007199254740993,"x":{"n":1.0},"n":0}',
  );
  expect(setMember('[{"n":1}]', "n", "0")).toBe('[{"n":1}]');
});

test.each(['{"n":1,"x":2,"n":3}', '{"n":1,"x":2,"\\u006e":3}'])("a repeated name cannot undo it: %s", (text) => {
  expect(JSON.parse(setMember(text, "n", "0"))).toEqual({ n: 0, x: 2 });
});
