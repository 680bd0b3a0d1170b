import { describe, expect, test } from "vitest";
import { z } from "zod";
import { startGate } from "../../testing/gate.ts";

async function hosting(route, name = "POST /x") {
  const gate = await startGate({ routes: { [name]: route } });
  return { gate, ...(await gate.customer({ balance: 10, externalId: "acme" })) };
}
const echo = { handler: ({ body }) => ({ body: { got: body } }) };

test("a handler sees the request and its customer", async () => {
  const handler = ({ params, query, headers, customer, requestId, operationId, attempt }) => ({
    body: { params, query, customer, requestId, operationId, attempt, own: [headers["x-own"], headers.get("X-Own")] },
  });
  const { call, id } = await hosting({ handler }, "GET /files/:owner/*");
  const { json, headers } = await call("GET /files/A%2Fb%20c/d/e.json?a=1&a=2&b=%20+", { headers: { "x-own": "v" } });
  expect(json).toEqual({
    params: { owner: "A/b c", "*": "d/e.json" },
    query: { a: ["1", "2"], b: "  " },
    customer: { id, plan: "default", externalId: "acme", user: null },
    requestId: headers["x-request-id"],
    operationId: expect.stringMatching(/^op_/),
    attempt: 1,
    own: ["v", "v"],
  });
});

test("a Response is stored and replayed like any other answer", async () => {
  let runs = 0;
  const { call } = await hosting({
    handler: () => new Response(`run ${++runs}`, { status: 202, headers: { "x-own": "v" } }),
  });
  await call("POST /x", { key: "k" });
  expect(await call("POST /x", { key: "k" })).toMatchObject({ status: 202, text: "run 1", headers: { "x-own": "v" } });
});

test("ctx.fail answers in the contract's envelope, and a 4xx leaves the key free", async () => {
  const handler = ({ body, fail }) => (body.ok ? {} : fail(409, "sold_out", "None left.", { sku: "a", status: 1 }));
  const { call, row } = await hosting({ price: 1, handler });
  expect(await call("POST /x", { key: "k", body: {} })).toMatchObject({
    status: 409,
    json: { code: "sold_out", detail: "None left.", sku: "a", status: 409, retriable: false },
    headers: { "content-type": "application/problem+json", "oncegate-error": "invalid_state" },
  });
  expect((await call("POST /x", { key: "k", body: { ok: true } })).status).toBe(200);
  expect((await row()).balance).toBe(9);
});

test.each([
  ["throws", () => Promise.reject(new Error("the cause")), /the cause/],
  ["returns a bare body", () => ({ id: 1 }), /has "id"/],
  ["returns a bare string", () => "hello", /handler returns/],
  ["returns a bad status", () => ({ status: 99 }), /200 to 599/],
  ["returns a header that cannot be sent", () => ({ headers: { a: "b\r\nc: d" } }), /header/],
  ["returns a body that is not JSON", () => ({ body: { n: 1n } }), /BigInt/],
  ["returns a negative charge", () => ({ charge: -1 }), /charge/],
])("a handler that %s gives a plain 500, uncharged, with the cause in the log", async (_, handler, cause) => {
  const { gate, call, row } = await hosting({ price: 1, handler });
  const { status, json, text } = await call("POST /x", { key: "k" });
  expect([status, json.code]).toEqual([500, "internal_error"]);
  expect(text).not.toMatch(cause);
  expect(gate.logs).toMatchObject([{ request_id: json.request_id, err: { message: expect.stringMatching(cause) } }]);
  expect(await row()).toMatchObject({ balance: 10, reserved: 0 });
});

test("check runs for new work only, and its refusal uses up nothing", async () => {
  let checks = 0;
  const check = ({ fail }) => ++checks === 2 || fail(422, "not_yet", "Not yet.");
  const { call, row } = await hosting({ ...echo, price: 1, check });
  expect((await call("POST /x", { key: "k" })).json.code).toBe("not_yet");
  expect((await call("POST /x", { key: "k" })).status).toBe(200);
  expect((await call("POST /x", { key: "k" })).headers["idempotent-replayed"]).toBe("true");
  expect([checks, (await row()).balance]).toEqual([2, 9]);
});

describe("a body", () => {
  test.each(["application/json", "APPLICATION/JSON; charset=UTF-8", "text/plain", "application/x-www-form-urlencoded"])(
    "of JSON is read under the label %s, with a BOM too",
    async (type) => {
      const { call } = await hosting(echo);
      const { json } = await call("POST /x", {
        body: '\ufeff {\r\n"a": "\\u00e8"}',
        headers: { "content-type": type },
      });
      expect(json.got).toEqual({ a: "è" });
    },
  );

  test("may be a form, multipart or text", async () => {
    const { call } = await hosting(echo);
    const form = new FormData();
    form.append("a", "1");
    expect((await call("POST /x", { body: new URLSearchParams("a=1&b=2&b=3") })).json.got).toEqual({
      a: "1",
      b: ["2", "3"],
    });
    expect((await call("POST /x", { body: form })).json.got).toEqual({ a: "1" });
    expect((await call("POST /x", { body: "[not json" })).json.got).toBe("[not json");
  });

  test.each([
    ["{", 400, /Not valid JSON/],
    [Buffer.from('"\xe8"', "latin1"), 400, /utf-8/i],
    ["[".repeat(10_000) + "]".repeat(10_000), 400, /limit of 200 levels/],
    [`"${"x".repeat(30_000)}"`, 413, /limit of 25KB/],
  ])("%#: that is unfit is refused by its cause, and uses up no key", async (body, status, cause) => {
    const { call } = await hosting({ ...echo, maxBody: "25KB" });
    const answer = await call("POST /x", { key: "k", body, headers: { "content-type": "application/json" } });
    expect(answer).toMatchObject({ status, json: { detail: expect.stringMatching(cause) } });
    expect((await call("POST /x", { key: "k", body: {} })).status).toBe(200);
  });
});

test("schemas name each field at fault, and refuse undeclared parameters", async () => {
  const { call } = await hosting({
    body: z.object({ items: z.array(z.object({ name: z.string() })) }),
    query: z.object({ tag: z.array(z.string()).optional(), dry: z.stringbool().default(false) }),
    handler: ({ query }) => ({ body: query }),
  });
  expect((await call("POST /x?offset=1", { body: { items: [{}] } })).json.fields).toEqual([
    { field: "offset", message: expect.stringContaining("tag, dry") },
    { field: "items.0.name", message: expect.stringContaining("string") },
  ]);
  expect((await call("POST /x?tag=a", { body: { items: [] } })).json).toEqual({ tag: ["a"], dry: false });
});

test("a route's own fingerprint decides what is the same body, but cannot round a long number away", async () => {
  const { call } = await hosting({ ...echo, fingerprint: ({ sentAt: _, ...rest }) => rest });
  const send = (body) => call("POST /x", { key: "k", body });
  await send('{"id":9007199254740993,"sentAt":1}');
  expect((await send('{"id":9007199254740993,"sentAt":2}')).status).toBe(200);
  expect((await send('{"id":9007199254740992,"sentAt":1}')).status).toBe(422);
});

test("neither a malformed body nor a handler's error brings a secret into the request log", async () => {
  const { gate, call } = await hosting({ handler: ({ body, fail }) => fail(400, "no", "No.", body) });
  for (const body of ['{"pin": hunter2}', '{"password": "hunter2"}']) {
    const { json } = await call("POST /x", { body, headers: { "content-type": "application/json" } });
    const logged = await gate.ops(`GET /requests/${json.request_id}`);
    expect([logged.json.status, logged.text.includes("hunter2")]).toEqual([400, false]);
  }
});

test("a handler that is given a large body starts in a turn of its own, and so its time is its customer's", async () => {
  function handler() {
    for (const end = performance.now() + 20; performance.now() < end; );
    return {};
  }
  const gate = await startGate({ routes: { "POST /x": { price: 1, handler } } });
  const { id, call } = await gate.customer({ balance: 1 });
  expect((await call("POST /x", { key: "k", body: { text: "x".repeat(100_000) } })).status).toBe(200);
  expect(gate.runtime.shares.usage.byOwner.get(`shop ${id}`).threadMs.request_thread).toBeGreaterThanOrEqual(20);
});

test("a validation error quotes only the start of a long name", async () => {
  const gate = await startGate({
    routes: { "POST /x": { body: z.record(z.string(), z.string()), handler: () => ({}) } },
  });
  const { status, text } = await (await gate.customer()).call("POST /x", { body: { ["n".repeat(100_000)]: 1 } });
  expect([status, text.includes("n".repeat(4000)), text.includes("n".repeat(4001))]).toEqual([400, true, false]);
});

test("a stream's handler is asked for usage, beside its caller's options, even if its schema strips them", async () => {
  const meter = { read: "openai", rates: { input: 0, output: 0 } };
  const { call } = await hosting({ ...echo, meter, body: z.object({ stream: z.boolean() }) });
  const { json } = await call("POST /x", { body: { stream: true, messages: [], stream_options: { other: 1 } } });
  expect(json.got).toEqual({ stream: true, stream_options: { other: 1, include_usage: true } });
});

test.each([
  [50_000, undefined, 200],
  [50_001, undefined, 413],
  [50_001, 400_000, 200],
])("an object of %i members, with a maxValues of %s, gets %i", async (length, maxValues, status) => {
  const { call } = await hosting({ handler: () => ({}), maxValues });
  const answer = await call("POST /x", { body: [{ ...Array(length).fill(0) }, { a: 1 }] });
  expect(answer.status).toBe(status);
  expect(answer.text.includes("an object with 50,001 members, and this route's limit is 50,000.")).toBe(status === 413);
});

test("a route's own fingerprint compares a large body with a tiny one", async () => {
  const { call } = await hosting({ price: 1, handler: () => ({}), fingerprint: ({ note, ...rest }) => rest });
  const send = (n, note) => call("POST /x", { key: "k", body: { n, note } });
  await send(1, "");
  expect((await send(1, "x".repeat(200_000))).headers["idempotent-replayed"]).toBe("true");
  expect((await send(2, "x".repeat(200_000))).status).toBe(422);
});
