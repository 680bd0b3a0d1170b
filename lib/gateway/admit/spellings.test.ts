import { join } from "node:path";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import Sqlite from "better-sqlite3";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { startGate, startShop } from "../../testing/gate.ts";
import { sendJson } from "../../testing/http.ts";

/** With a timestamp in its header, as the gzip command writes one. */
const gzipAt = (time) => (bytes) => gzipSync(bytes).fill(time, 4, 8);
const CODINGS = [
  [undefined, (bytes) => bytes],
  ["identity", (bytes) => bytes],
  ["gzip", gzipAt(1)],
  ["GZIP", gzipAt(2)],
  ["deflate", deflateSync],
  ["br", brotliCompressSync],
];

const part = (disposition, more, content) => `Content-Disposition: ${disposition}\r\n${more}\r\n${content}`;

/** Each gives one of the ways in which clients write an order's body, chosen by `pick`. */
const BODIES = {
  json({ count, note }, pick) {
    const members = [`"count":${pick([count, `${count}.0`, `${count}0e-1`])}`, `"note" : "${note}"`];
    const text = `${pick(["", "\ufeff"])}{${pick([members, members.toReversed()]).join(pick([",", ",\r\n  "]))}}`;
    return [pick(["application/json", "Application/JSON; charset=utf-8"]), text];
  },
  form({ count, note }, pick) {
    const fields = [`${pick(["count", "%63ount"])}=${count}`, `note=${note.replaceAll(" ", pick(["+", "%20"]))}`];
    return ["application/x-www-form-urlencoded", pick([fields, fields.toReversed()]).join("&")];
  },
  multipart({ count, note }, pick) {
    const boundary = pick(["b", "----WebKit0", "5f6a-77"]);
    const file = ['name="scan"; filename="a.txt"', "name=scan; filename=a.txt; filename*=utf-8''a.txt"];
    const parts = [
      part(
        `form-data; name=${pick(['"count"', "count"])}`,
        pick(["", "Content-Type: text/plain; charset=utf-8\r\n"]),
        count,
      ),
      part(
        `form-data; ${pick(file)}`,
        pick(["Content-Type: text/csv\r\n", `content-type:text/csv\r\nContent-Length: ${note.length}\r\n`]),
        note,
      ),
    ];
    const text = pick([parts, parts.toReversed()])
      .map((it) => `--${boundary}\r\n${it}\r\n`)
      .join("");
    return [
      `multipart/form-data; boundary=${pick([boundary, `"${boundary}"`])}`,
      `${text}--${boundary}--${pick(["", "\r\n"])}`,
    ];
  },
};

function spell(order, secret, pick) {
  const [type, text] = BODIES[order.kind](order, pick);
  const [coding, encode] = pick(CODINGS);
  const credential = pick([
    { authorization: `Bearer ${secret}` },
    { authorization: `bearer  ${secret}` },
    { authorization: `Token ${secret}` },
    { authorization: `Token token="${secret}"` },
    { authorization: `Basic ${btoa(`${secret}:`)}` },
    { authorization: `Basic ${btoa(`api:${secret}`)}` },
    { "x-api-key": secret },
  ]);
  const headers = { "content-type": type, ...(coding && { "content-encoding": coding }), ...credential };
  return { query: pick(["a=1&b=x+y", "b=x%20y&%61=1"]), headers, body: encode(Buffer.from(text)) };
}

test("two spellings of one request are one request, to the key, the route and the price alike", async () => {
  const { gate, backend, secret } = await startShop((_, response) => sendJson(response, 201, {}), {
    contract: { extends: "standard", credentials: ["bearer", "x-api-key", "basic", "token"] },
    plans: { default: { billing: "postpaid" } },
    routes: { "POST /v1/orders": { price: ({ body }) => Number(body.count) }, "ALL /*": {} },
  });
  const orders = fc.record({
    kind: fc.constantFrom(...Object.keys(BODIES)),
    count: fc.integer({ min: 1, max: 9 }),
    // Bodies of each size are read in a way of their own.
    note: fc.constantFrom(1, 1, 2000, 40_000).map((words) => "a b ".repeat(words)),
  });
  let number = 0;
  const property = fc.asyncProperty(orders, fc.infiniteStream(fc.nat()), async (order, choices) => {
    const pick = (options) => options[choices.next().value % options.length];
    const key = `k${number++}`;
    async function send(what, path, key) {
      const { query, ...request } = spell(what, secret, pick);
      const { status, headers } = await gate.call(`POST ${path}?${query}`, { ...request, key });
      return { request, seen: [status, headers["x-credits-charged"], headers["idempotent-replayed"]] };
    }

    const first = await send(order, "/v1/orders", key);
    expect(first.seen).toEqual([201, `${order.count}`, undefined]);
    const { body, headers } = backend.runs.at(-1);
    expect([body.equals(first.request.body), headers.authorization, headers["x-api-key"]]).toEqual([
      true,
      undefined,
      undefined,
    ]);
    expect((await send(order, "/v1/orders", pick([key, `"${key}"`]))).seen).toEqual([201, "0", "true"]);
    expect((await send({ ...order, note: `${order.note}!` }, "/v1/orders", key)).seen[0]).toBe(422);
    const path = pick(["/V1/Orders/", "/v1/orders.xml", "//v1/orders;v=2", "/v1/%6Frders.tar.gz"]);
    expect((await send(order, path)).seen).toEqual(first.seen);
  });
  await fc.assert(property, { seed: 20270104, numRuns: 80 });
  expect(backend.runs).toHaveLength(2 * number);
});

test.each([1, 3000])("a file of %i bytes that .NET uploads is a File", async (size) => {
  const handler = async ({ body: { scan } }) => ({
    body: [scan instanceof File, scan.name, scan.type, await scan.text()],
  });
  const { call } = await (await startGate({ routes: { "POST /x": { handler } } })).customer();
  const content = "x".repeat(size);
  const body = `--b\r\n${part("form-data; name=scan; filename=_.txt; filename*=utf-8''%C3%A9.txt", "", content)}\r\n--b--\r\n`;
  const { json } = await call("POST /x", { body, headers: { "content-type": 'multipart/form-data; boundary="b"' } });
  expect(json).toEqual([true, "é.txt", "text/plain", content]);
});

test("a compressed body is refused past maxBody, and if it must be read and cannot be decoded", async () => {
  const routes = { "POST /read": { price: ({ body }) => body.length }, "POST /compared": {} };
  const { call, backend } = await startShop(undefined, { maxBody: "100KB", routes });
  const send = (path, body, coding = "gzip") =>
    call(`POST ${path}`, {
      key: path,
      body,
      headers: { "content-encoding": coding, "content-type": "application/json" },
    });

  for (const path of ["/read", "/compared"]) {
    const { status, json } = await send(path, gzipSync(`"${"x".repeat(200_000)}"`));
    expect([status, json.detail]).toEqual([413, expect.stringMatching(/^Once decoded/)]);
  }
  expect((await send("/read", "[]")).json.detail).toMatch(/cannot be decoded as gzip/);
  expect((await send("/read", "[]", "compress")).json.detail).toMatch(/cannot be decoded as compress/);
  expect(backend.runs).toEqual([]);
  expect((await send("/compared", "[]", "compress")).status).toBe(201);
});

test("a list that is sent once is a list, however its schema is written", async () => {
  const tags = z.array(z.string());
  const query = z
    .object({
      a: tags.nullish(),
      b: tags.meta({ id: "Tags" }),
      c: tags.nullable().default(null),
      d: z.union([z.string(), tags]),
    })
    .meta({ id: "Filter" });
  const gate = await startGate({ routes: { "GET /x": { query, handler: ({ query }) => ({ body: query }) } } });
  const { call } = await gate.customer();
  expect((await call("GET /x?a=1&b=2&c=3&d=4")).json).toEqual({ a: ["1"], b: ["2"], c: ["3"], d: "4" });
  expect((await call("GET /x?b=2&d=4&e=5")).json.detail).toMatch(/Supported: a, b, c, d/);
});

test("a compressed or a multipart call that version 0.1.0 stored still replays", async () => {
  const { gate, call, backend } = await startShop();
  const database = new Sqlite(join(gate.shared.data, "oncegate.db"));
  onTestFinished(() => void database.close());
  // Both fingerprints were made by that version.
  const stored = [
    [
      "b2905d5d55a7df27979bc2af0215f48ce38c4e24317af82a454eb05ef747fef6",
      { "content-type": "application/json", "content-encoding": "gzip" },
      Buffer.from("1f8b0800000000000003ab564a54b232ac0500afac1b5607000000", "hex"),
    ],
    [
      "3655647413ca604753f7ea55cb65698d1337613a825106cdfac8742211078b12",
      { "content-type": "multipart/form-data; boundary=b" },
      `--b\r\n${part("form-data; name=f; filename=a.txt", "", "hi")}\r\n--b--`,
    ],
  ];
  for (const [key, headers, body] of stored) {
    await call("POST /x", { key, headers, body });
    // The upgrade keeps the first half, as bytes.
    database.prepare("update operations set fingerprint = unhex(substr(@key, 1, 32)) where key = @key").run({ key });
    expect((await call("POST /x", { key, headers, body })).headers["idempotent-replayed"]).toBe("true");
    expect((await call("POST /y", { key, headers, body })).status).toBe(422);
  }
  expect(backend.runs).toHaveLength(2);
});
