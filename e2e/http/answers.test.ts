import { request } from "node:http";
import { buffer } from "node:stream/consumers";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { startRawBackend } from "../support/raw-backend.ts";
import { configOf, startServer } from "../support/test-server.ts";

/** Unlike `fetch`, it decodes nothing: headers are Latin-1, and the body is as it came. It rejects if that is cut. */
const send = (url, method, headers) =>
  new Promise((resolve, reject) => {
    request(url, { method, headers }, (response) => {
      const { statusCode: status, headers } = response;
      buffer(response).then((body) => resolve({ status, headers, body }), reject);
    })
      .on("error", reject)
      .end();
  });

const COMPRESS = { gzip: gzipSync, deflate: deflateSync, br: brotliCompressSync };
const utf8 = (text) => Buffer.from(text).toString("latin1");

const answers = fc.record({
  interim: fc.array(
    fc.constantFrom("100 Continue\r\n", "102 Processing\r\n", "103 Early Hints\r\nLink: </a.css>; rel=preload\r\n"),
    { maxLength: 2 },
  ),
  status: fc.constantFrom(200, 200, 201, 204, 205, 206, 302, 404),
  type: fc.constantFrom("application/pdf", "text/event-stream", "audio/mpeg"),
  filename: fc.constantFrom("a.pdf", utf8("счёт.pdf"), utf8("café.pdf"), "caf\xe9.pdf", "\xff\xfe"),
  content: fc.oneof(
    fc.uint8Array({ maxLength: 20 }).map(Buffer.from),
    fc.constant(Buffer.alloc(100_000, "data: x\n\n")),
  ),
  coding: fc.constantFrom(null, null, "gzip", "deflate", "br", "compress", "gzip, br", "falsely gzip"),
  framing: fc.constantFrom("length", "length twice", "chunked", "chunked and length", "close"),
  lengthFirst: fc.boolean(),
  spelling: fc.constantFrom("usual", "usual", "bare line feeds", "folded", "space before colon", "control character"),
  cuts: fc.array(fc.nat(250), { maxLength: 3 }),
  keyed: fc.boolean(),
});

/** An answer's bytes as a backend writes them, and the body and coding that its caller should get. */
function onTheWire({ interim, status, type, filename, content, coding, framing, lengthFirst, spelling, cuts }) {
  const bodiless = status === 204 || status === 205;
  const coded = bodiless
    ? Buffer.alloc(0)
    : (COMPRESS[coding]?.(content) ?? (coding ? Buffer.from(`?? ${content}`) : content));
  const label = coding?.replace("falsely ", "");
  const length = `Content-Length: ${status === 204 ? 5 : coded.length}`;
  const chunked = "Transfer-Encoding: chunked";
  const frame = {
    length: [length],
    "length twice": [length, length],
    chunked: [chunked],
    close: ["Connection: close"],
  }[framing] ?? [length, chunked];
  const note = {
    folded: "X-Note: a\r\n b",
    "space before colon": "X-Note : a b",
    "control character": "X-Note: a\x01b",
  };
  const fields = [
    `Content-Type: ${type}`,
    `Content-Disposition: attachment; filename="${filename}"`,
    note[spelling] ?? "X-Note: a b",
    'ETag: "v1"',
    ...(label ? [`Content-Encoding: ${label}`] : []),
  ];
  const lines = [`HTTP/1.1 ${status} X`, ...(lengthFirst ? [...frame, ...fields] : [...fields, ...frame]), "", ""];
  const text = coded.toString("latin1");
  const chunks = `${text && `${text.length.toString(16)}\r\n${text}\r\n`}0\r\n\r\n`;
  const whole = [
    ...interim.map((head) => `HTTP/1.1 ${head}\r\n`),
    lines.join(spelling === "bare line feeds" ? "\n" : "\r\n"),
    status === 204 ? "" : frame.includes(chunked) ? chunks : text,
  ].join("");

  const places = [0, ...cuts.toSorted((a, b) => a - b), whole.length];
  const decoded = coding in COMPRESS && status !== 206 && !bodiless;
  return {
    pieces: places.slice(1).map((end, i) => whole.slice(places[i], end)),
    close: framing === "close",
    expected: {
      body: decoded ? content : coded,
      coding: decoded ? undefined : label,
      etag: decoded ? 'W/"v1"' : '"v1"',
    },
  };
}

test("a whole answer reaches its caller and its replay with the same meaning, and is logged and charged as sent", async () => {
  let next;
  let runs = 0;
  const backend = await startRawBackend(() => {
    runs++;
    return next;
  });
  const server = await startServer({
    config: configOf({ upstream: backend.url, routes: { "POST /make": { price: 3 } } }),
  });
  const customer = await server.customer({ credits: 10_000 });
  const sent = new Map();
  let calls = 0;
  let owed = 0;

  const property = fc.asyncProperty(answers, async (given) => {
    next = onTheWire(given);
    const headers = { "x-api-key": customer.secret, ...(given.keyed && { "idempotency-key": `k${calls}` }) };
    const succeeds = given.status !== 404;
    calls++;
    owed += succeeds ? 3 : 0;
    for (const replayed of given.keyed && succeeds ? [undefined, "true"] : [undefined]) {
      const { status, headers: got, body } = await send(`${server.url}/make`, "POST", headers);
      sent.set(got["x-request-id"], status);
      expect([status, got["idempotent-replayed"]]).toEqual([given.status, replayed]);
      expect([got["content-disposition"], got["x-note"]]).toEqual([`attachment; filename="${given.filename}"`, "a b"]);
      expect([got["content-encoding"], got.etag]).toEqual([next.expected.coding, next.expected.etag]);
      expect(body.equals(next.expected.body)).toBe(true);
      if (status === 204) expect(got["content-length"]).toBeUndefined();
    }
  });
  await fc.assert(property, { seed: 20270104, numRuns: 120 });

  expect(runs).toBe(calls);
  await vi.waitFor(async () => {
    const logged = new Map();
    for (let cursor = ""; cursor !== null; ) {
      const { json } = await server.ops(`GET /requests?limit=200${cursor && `&cursor=${cursor}`}`);
      for (const { id, status } of json.data) logged.set(id, status);
      cursor = json.next_cursor;
    }
    expect(logged).toEqual(sent);
  }, 10_000);
  expect(await customer.account()).toMatchObject({ balance: 10_000 - owed, reserved: 0 });
  expect((await server.ops("GET /idempotency-keys?state=held")).json.data).toEqual([]);
});

test("an empty body labelled gzip passes, and an answer whose lengths disagree is not believed", async () => {
  const backend = await startRawBackend((head) => ({
    pieces: [
      head.includes("/empty")
        ? "HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n"
        : "HTTP/1.1 200 OK\r\nContent-Length: 2\r\nContent-Length: 1\r\n\r\nab",
    ],
  }));
  const { call } = await (await startServer({ config: configOf({ upstream: backend.url }) })).customer();
  expect(await call("POST /empty", { key: "a" })).toMatchObject({ status: 200, text: "" });
  expect((await call("POST /lengths", { key: "b" })).status).toBe(502);
});
