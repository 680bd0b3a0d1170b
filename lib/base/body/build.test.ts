import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { KIB } from "../util/units.ts";
import { build } from "./build.ts";
import { digestBody } from "./digest.ts";
import { JsonOutline } from "./json-outline.ts";
import { cutsOf, parseInPieces } from "./json-pieces.ts";
import { parseBody } from "./parse.ts";

const gap = fc.constantFrom("", "", " ", "\r\n\t");
const spaced = (text) => fc.tuple(gap, text, gap).map((parts) => parts.join(""));
const name = fc.constantFrom('"a"', '"b"', '"1"', '"0"', '""', '"__proto__"', '"\\u0061"', '"é,]}"', '"\\"[{"');
const { json } = fc.letrec((tie) => ({
  json: spaced(
    fc.oneof(
      { maxDepth: 4, depthSize: "xlarge" },
      fc.oneof(name, fc.constantFrom("null", "-0", "1.5e3", "true", "[ ]", "{ }")),
      fc.array(tie("json"), { maxLength: 5 }).map((items) => `[${items}]`),
      fc
        .array(fc.tuple(spaced(name), tie("json")), { maxLength: 5 })
        .map((members) => `{${members.map((member) => member.join(":"))}}`),
    ),
  ),
}));

test("however a text is cut, its pieces give the value of the whole, with its members in the same order", async () => {
  let cut = 0;
  const property = fc.asyncProperty(json, fc.nat(40), fc.constantFrom("", "\ufeff"), async (text, size, bom) => {
    const bytes = Buffer.from(bom + text);
    const cuts = cutsOf(JsonOutline.of(bytes), size);
    if (!cuts) return;
    cut++;
    const value = await parseInPieces(bytes, cuts, async () => {});
    expect(value).toStrictEqual(JSON.parse(text));
    expect(JSON.stringify(value)).toBe(JSON.stringify(JSON.parse(text)));
  });
  await fc.assert(property, { seed: 20270104, numRuns: 2000 });
  expect(cut).toBeGreaterThan(500);
});

const numbered = (length, item) => Array.from({ length }, (_, i) => item(i));

test.each([
  ["a long array", `[${numbered(100_000, () => "{}")}]`],
  ["a wide object", `{${numbered(50_000, (i) => `"name${i}":0`)}}`],
  ["a long array at each level", `${`[${"0,".repeat(5000)}`.repeat(150)}0${"]".repeat(150)}`],
])("no piece of %s is long, and they are not needlessly many", async (_, text) => {
  const bytes = Buffer.from(text);
  const lengths = [];
  const parse = (piece) => lengths.push(piece.length) && JSON.parse(piece);
  const value = await parseInPieces(bytes, cutsOf(JsonOutline.of(bytes)), async () => {}, parse);
  expect(JSON.stringify(value) === text).toBe(true);
  expect(Math.max(...lengths)).toBeLessThan(33 * KIB);
  expect(lengths.length).toBeLessThan(text.length / (4 * KIB));
});

const part = (name, content) => `--b\r\nContent-Disposition: form-data; name=${name}\r\n\r\n${content}\r\n`;
const FILES = [part("a", "1"), part("a; filename=x", "2"), part("a", "3"), part("a; filename=y", "4")];
const MULTIPART = "multipart/form-data; boundary=b";

/** A file's bytes are not among its properties. */
const shown = (value) =>
  Promise.all(
    Object.entries(value).map(async ([name, items]) => [
      name,
      Array.isArray(items),
      await Promise.all(
        [items].flat().map(async (it) => (it instanceof File ? [it.name, it.type, await it.text()] : it)),
      ),
    ]),
  );

test.each([
  [
    "a form",
    "application/x-www-form-urlencoded",
    `${numbered(3000, (i) => `n${i % 2000}=é+%22`).join("&")}&__proto__=1`,
  ],
  ["a few parts", MULTIPART, `${FILES.join("")}${part("__proto__; filename=z", "5")}--b--`],
  ["many parts", MULTIPART, `${[...numbered(3000, (i) => part(`n${i}`, "é")), ...FILES].join("")}--b--`],
])("%s that another thread has read is built in steps, as it would be at once", async (_, type, text) => {
  const content = { bytes: Buffer.from(text), headers: { "content-type": type } };
  const digest = await digestBody({ ...content, reader: "handler", request: null, maxValues: 10_000 });
  const between = vi.fn(async () => {});
  const { value } = await build(structuredClone(digest), content, false, between);
  expect(await shown(value)).toEqual(await shown((await parseBody(content.bytes, content.headers, "handler")).value));
  expect(between.mock.calls.length).toBe(text.length > KIB ? 31 : 1);

  const overLimit = await digestBody({ ...content, reader: "handler", request: null, maxValues: digest.values - 1 });
  expect(overLimit.plan).toBeNull();
});

test.each(["1", "9007199254740993"])("a route's own fingerprint gets %s exactly, from any piece", async (number) => {
  const content = { bytes: Buffer.from(`[${"0,".repeat(20_000)}${number}]`), headers: {} };
  const digest = await digestBody({ ...content, reader: "handler", request: null, maxValues: 30_000 });
  const { value, exact } = await build(digest, content, true, async () => {});
  expect([value.at(-1), `${exact.at(-1).digits ?? exact.at(-1)}`]).toEqual([Number(number), number]);
  expect(exact === value).toBe(number === "1");
});
