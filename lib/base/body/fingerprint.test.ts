import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { digestBody } from "./digest.ts";
import { differences, fingerprint, fingerprintInSteps } from "./fingerprint.ts";
import { parseBody } from "./parse.ts";

const JSON_TYPE = "application/json";
const FORM = "application/x-www-form-urlencoded";

async function request(text, type = JSON_TYPE, search = "") {
  const { kind, exact } = await parseBody(Buffer.from(text), { "content-type": type }, "fingerprint");
  return { method: "POST", path: "/x", search, bodyKind: kind, body: exact };
}

/** A large body's fingerprint is made from its text, and a small one's from its value. Here both are, and must agree. */
async function print(text, type = JSON_TYPE, search = "") {
  const fromValue = fingerprint(await request(text, type, search));
  expect((await digest(text, type, search)).fingerprint).toBe(fromValue);
  expect(await fingerprintInSteps(await request(text, type, search), async () => {})).toBe(fromValue);
  return fromValue;
}
const digest = (text, type = JSON_TYPE, search = "", more = {}) =>
  digestBody({
    bytes: Buffer.from(text),
    headers: { "content-type": type },
    reader: "fingerprint",
    request: { method: "POST", path: "/x", search },
    ...more,
  });

// A number is a count of hundredths, so that equal values are plain to see however long they are.
const hundredths = fc.oneof(
  fc.bigInt(-3n, 3n),
  fc.bigInt(0n, 3n).map((n) => (2n ** 53n + n) * 100n),
  fc.bigInt(),
);
const text = fc.oneof(
  fc.constantFrom(
    "",
    "a",
    "A",
    "a ",
    "1",
    "è",
    '"',
    "\\",
    "__proto__",
    "toJSON",
    "10",
    "9",
    "😀",
    "\uffff",
    "\ud800",
    "\u2028",
  ),
  fc.string({ unit: "binary", maxLength: 3 }),
);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(fc.constantFrom(null, true, false), hundredths, text),
    fc.array(tie("value"), { maxLength: 2 }),
    fc.array(fc.tuple(text, tie("value")), { maxLength: 3 }).map((members) => new Map(members)),
  ),
}));

/** One of the many JSON texts for a value, chosen by `pick`. */
function spell(value, pick) {
  const gap = () => ["", " ", "\r\n\t"][pick(3)];
  const list = (items) => items.map((item) => gap() + item + gap()).join(",");
  if (typeof value === "bigint") {
    const digits = `${value < 0n ? -value : value}`.padStart(3, "0");
    const decimal = `${value < 0n ? "-" : ""}${digits.slice(0, -2)}.${digits.slice(-2)}`;
    return [decimal, `${decimal}000`, `${value}e-2`, `${value * 10n}E-3`, decimal.replace(/\.00$/, "")][pick(5)];
  }
  if (typeof value === "string" && pick(2)) {
    return `"${value
      .split("")
      .map((char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`)
      .join("")}"`;
  }
  if (Array.isArray(value)) return `[${list(value.map((item) => spell(item, pick)))}]`;
  if (!(value instanceof Map)) return JSON.stringify(value);
  const members = [...value].map(([name, item]) => `${spell(name, pick)}${gap()}:${spell(item, pick)}`);
  return `{${list(pick(2) ? members : members.reverse())}}`;
}

test("two JSON bodies have the same fingerprint exactly when their values are equal", async () => {
  const pair = fc.oneof(
    fc.tuple(value, value),
    value.map((same) => [same, same]),
  );
  const property = fc.asyncProperty(pair, fc.infiniteStream(fc.nat()), async ([a, b], choices) => {
    const pick = (count) => choices.next().value % count;
    expect((await print(spell(a, pick))) === (await print(spell(b, pick)))).toBe(isDeepStrictEqual(a, b));
  });
  await fc.assert(property, { seed: 20270103, numRuns: 3000 });
});

test.each([
  ["9007199254740992", "9007199254740993"],
  ["9007199254740993", '"9007199254740993"'],
  ["0.1", "0.10000000000000000001"],
  ["1e400", "2e400"],
  ["1e400", "null"],
  ["1e-400", "0"],
  ["[1,2]", "[2,1]"],
  ["{}", ""],
  ['{"a":null}', "{}"],
])("%s and %s are different bodies", async (a, b) => {
  expect(await print(a)).not.toBe(await print(b));
});

test.each([
  '{"a":1,"b":{"c":[]},"a":[{}],"\\u0061":2}',
  "\ufeff [-0, -0.0, 0e9, 1E+2, 1e21, 123456789012345, 1234567890123456, 0.30000000000000004, 1e99999999999999999] ",
  '{"a!":1,"a":2,"":3,"é":4,"\\/":"\\/\\ud83d\\ude00\\u001f"}',
  "[0.000001, 0.0000001, -0.00000123, 10.0, 10.50, 100, 0.10, -0.5, 99999999999.999, 1.0e0, 0]",
  '[{"a":1,"b":{"a":2,"c":3}},{"a":1,"b":2},{"a":1,"bb":2},{"ab":1,"b":2},{"a":1,"a":2},{},{ }]',
  JSON.stringify(["é".repeat(9000), "x".repeat(16_381), "x".repeat(16_382), `${"x".repeat(20_000)}\n`]),
  `${"[".repeat(200)}${"]".repeat(200)}`,
  JSON.stringify(Array.from({ length: 20_000 }, (_, i) => ({ z: [i, {}], a: `é${i}` }))),
])("the text and the value of body %# give one fingerprint", async (text) => {
  expect(await print(text)).toHaveLength(64);
});

test("a text is checked without being built exactly as it would be by building it", async () => {
  const token = fc.constantFrom(...'[ ] { } , : "a" " \\ \\u12 0 1 - . e + true nul l \t \u0001 é'.split(" "), " ");
  const damaged = fc.tuple(fc.json({ maxDepth: 2 }), fc.nat(), fc.nat(2), fc.array(token, { maxLength: 2 }));
  const property = fc.asyncProperty(damaged, async ([json, place, cut, tokens]) => {
    const at = place % (json.length + 1);
    const text = json.slice(0, at) + tokens.join("") + json.slice(at + cut);
    const built = await request(text).then(fingerprint, () => undefined);
    expect((await digest(text)).fingerprint).toBe(built);
  });
  await fc.assert(property, { seed: 20270104, numRuns: 3000 });
  expect((await digest("[".repeat(201))).invalid[0].message).toMatch(/deeper than the limit of 200/);
  expect((await digest('{"a":[1,{}],"b":"[1,2]"}')).values).toBe(5);
});

test("a multipart body that is damaged anywhere is read or refused, and never left waiting", async () => {
  const whole = `--b\r\nContent-Disposition: form-data; name="a"\r\n\r\n1\r\n--b\r\nContent-Disposition: form-data; name=f; filename=x\r\n\r\n\r\n--b--\r\n`;
  const damage = fc.tuple(
    fc.nat(whole.length),
    fc.nat(60),
    fc.constantFrom("", "\r\n", "\r\n--b", "\r\n--b--", "-", "\n"),
  );
  const property = fc.asyncProperty(damage, async ([at, cut, put]) => {
    const text = `${whole.slice(0, at)}${put}${whole.slice(at + cut)} `;
    const { kind, invalid } = await digest(text, "multipart/form-data; boundary=b", "", { reader: "handler" });
    expect(kind ?? invalid[0].message).toMatch(/^(multipart$|Not valid multipart)/);
  });
  await fc.assert(property, { seed: 20270104, numRuns: 1500 });
});

test("a query and a form are compared by field, and lose no byte", async () => {
  for (const of of [(fields) => print(fields, FORM), (fields) => print("", JSON_TYPE, `?${fields}`)]) {
    expect(await of("a=1&b=x+y")).toBe(await of("b=x%20y&%61=1"));
    expect(await of("a=1&a=2")).not.toBe(await of("a=2&a=1"));
    expect(await of("a=%E8")).not.toBe(await of("a=%E9"));
    expect(await of("%E8=1")).not.toBe(await of("%E9=1"));
    expect(await of("dry=1")).not.toBe(await of(""));
  }
  expect(await print("a=1", FORM)).not.toBe(await print('{"a":"1"}'));
  await expect(print("a&".repeat(60_000), FORM)).rejects.toThrow(/limit of 50000 fields/);
});

test("multipart is compared by part, whatever its boundary", async () => {
  async function of(bytes, name = "a.bin") {
    const form = new FormData();
    form.append("note", "hello");
    form.append("file", new Blob([new Uint8Array(bytes)]), name);
    const encoded = new Response(form);
    return print(await encoded.arrayBuffer(), encoded.headers.get("content-type"));
  }
  expect(await of([255, 0])).toBe(await of([255, 0]));
  expect(await of([255, 0])).not.toBe(await of([254, 0]));
  expect(await of([255, 0])).not.toBe(await of([255, 0], "b.bin"));
  const cut = parseBody(Buffer.from("--b\r\n\r\ncut"), { "content-type": "multipart/form-data; boundary=b" }, "rules");
  await expect(cut).rejects.toThrow(/end with its boundary/);
});

test("the differences name each field, keep long numbers whole, and mask secrets", async () => {
  const first = await request('{"items":[{"name":"a"}],"id":9007199254740993,"card":{"number":"4242"},"gone":1}');
  const second = await request(
    '{"items":[{"name":"a "}],"id":9007199254740995,"card":{"number":"4000"}}',
    JSON_TYPE,
    "?dry=1",
  );
  expect(differences(first, second)).toEqual([
    { path: "query.dry", after: "1" },
    { path: "body.items.0.name", before: "a", after: "a " },
    { path: "body.id", before: "9007199254740993", after: "9007199254740995" },
    { path: "body.card.number", before: "••••••", after: "••••••" },
    { path: "body.gone", before: 1 },
  ]);
});

test("what a route's own rule returns has the same fingerprint in steps, unless it contains itself", async () => {
  const item = { at: new Date(0), tags: new Set(["a", 1n]), none: undefined, list: [undefined, new Map([[1, {}]])] };
  const head = { method: "POST", path: "/x", search: "?a=1", bodyKind: "json" };
  let steps = 0;
  const inSteps = (body) => fingerprintInSteps({ ...head, body }, async () => void steps++);
  for (const body of [undefined, [], item, Array(1000).fill(item)])
    expect(await inSteps(body)).toBe(fingerprint({ ...head, body }));
  expect(steps).toBeGreaterThan(20);
  steps = 0;
  await inSteps(Array(30).fill("x".repeat(100_000)));
  expect(steps).toBe(30);

  item.none = item;
  await expect(inSteps(item)).rejects.toThrow("contains itself");
});
