import fc from "fast-check";
import { expect, test } from "vitest";
import { setMember, withMembers } from "./json-text.ts";

test("setting a member gives the same value as parsing, assigning and writing", () => {
  const object = fc.dictionary(fc.oneof(fc.constant("n"), fc.string()), fc.jsonValue({ maxDepth: 2 }));
  const property = fc.property(object, fc.constantFrom(0, 2), (value, indent) => {
    const text = JSON.stringify(value, null, indent);
    expect(JSON.parse(setMember(text, "n", () => "7"))).toEqual({ ...JSON.parse(text), n: 7 });
  });
  fc.assert(property, { seed: 20270103, numRuns: 1000 });
});

test("the other members stay as they were written, and so does what is no object", () => {
  expect(setMember('{"id":9007199254740993,"x":{"n":1.0}}', "n", () => "0")).toBe(
    '{"id":9007199254740993,"x":{"n":1.0},"n":0}',
  );
  expect(setMember('[{"n":1}]', "n", () => "0")).toBe('[{"n":1}]');
});

test.each(['{"n":1,"x":2,"n":3}', '{"n":1,"x":2,"\\u006e":3}'])("a repeated name cannot undo it: %s", (text) => {
  expect(JSON.parse(setMember(text, "n", () => "0"))).toEqual({ n: 0, x: 2 });
});

test.each([
  ['{"o": {"id":9007199254740993,"on":false} ,"é":1}', '{"o": {"id":9007199254740993,"on":true} ,"é":1}'],
  ['{"o":{"x":"é"}}', '{"o":{"x":"é","on":true}}'],
  ['{"o":{},"\\u006F":{"x":1},"\\n":2}', '{"o":{},"\\u006F":{"x":1,"on":true},"\\n":2}'],
  ['{"o":[1]}', '{"o":{"on":true}}'],
  ['{"o":null}', '{"o":{"on":true}}'],
  ["{}", '{"o":{"on":true}}'],
])("an object is merged into one that is there, and replaces anything else: %s", (before, after) => {
  expect(`${withMembers({ bytes: Buffer.from(before), members: { o: { on: true } } })}`).toBe(after);
});
