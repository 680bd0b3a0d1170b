import fc from "fast-check";
import { expect, test } from "vitest";
import { wireFor } from "./packing.ts";

const { pack, unpack } = wireFor("write");
const send = (value) => unpack(structuredClone(pack(value)));

test("any plain data arrives as a structured clone would", () => {
  const text = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("\ud800", "\udc00", "\0", "x".repeat(3000)));
  const key = fc.oneof(fc.constantFrom("id", "value", "content-type", "constructor", "0", ""), text);
  const values = [text, fc.double(), fc.boolean(), fc.bigInt(), fc.constantFrom(null, undefined)];
  const data = fc.anything({ key, values, withMap: true, withDate: true });
  fc.assert(
    fc.property(data, (value) => void expect(send(value)).toEqual(structuredClone(value))),
    { seed: 7, numRuns: 3000 },
  );
});

test("bytes arrive whole, and without the buffer that they are a view of", () => {
  const pool = Uint8Array.from({ length: 100_000 }, (_, i) => i * 7);
  for (const length of [0, 256, 2048, 2049, 50_000]) {
    const body = pool.subarray(5, 5 + length);
    const [, arrived] = send(["\u20ac", body]);
    expect(Buffer.compare(arrived, body)).toBe(0);
    expect(arrived.buffer.byteLength).toBeLessThan(pool.length);
  }
});

test.each(['a": globalThis.ran = 1, "b', 'a"]), globalThis.ran = 1, (["', "__proto__", "a,b", "a\n"])(
  "the name %j stays a name",
  (name) => {
    const arrived = send(Object.fromEntries([[name, { polluted: true }]]));
    expect(Object.entries(arrived)).toEqual([[name, { polluted: true }]]);
    expect(globalThis.ran).toBeUndefined();
  },
);

test("one message may hold more shapes than are remembered", () => {
  const objects = Array.from({ length: 1000 }, (_, i) => ({ id: i, [`name${i}`]: `${i}` }));
  expect(send([objects, objects])).toEqual([objects, objects]);
});
