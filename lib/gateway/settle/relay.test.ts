import { expect, test, vi } from "vitest";
import { MIB } from "../../base/util/units.ts";
import { startGate, startShop } from "../../testing/gate.ts";
import { latch } from "../../testing/http.ts";
import { booksOf } from "../../testing/meters.ts";

const SSE = { "content-type": "text/event-stream" };

/** A priced event stream that the test writes to, with its first event already read. */
async function openStream({ key, ...route } = {}) {
  const opened = latch();
  const shop = await startShop(
    (_, response) => {
      response.writeHead(200, SSE).write("data: 1\n\n");
      opened.open(response);
    },
    { routes: { "POST /x": { price: 5, ...route } } },
  );
  const response = await shop.call.raw("POST /x", { key });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  expect((await reader.read()).value).toBe("data: 1\n\n");
  return { ...shop, source: await opened, response, reader, retry: () => shop.call("POST /x", { key }) };
}

const logged = async (gate, { headers }) => (await gate.ops(`GET /requests/${headers.get("x-request-id")}`)).json;

test.each(["k", undefined])(
  "with key %s, each event arrives as it is sent, and the end after the charge",
  async (key) => {
    const { source, response, reader, row } = await openStream({ key });
    expect(response.headers.has("x-credits-charged")).toBe(false);
    source.write("data: 2\n\n");
    expect((await reader.read()).value).toBe("data: 2\n\n");
    expect(await row()).toMatchObject({ balance: 10, reserved: 5 });
    source.write(": oncegate-");
    await reader.read();
    source.end("charge 2\n\n");
    while (!(await reader.read()).done);
    expect(await row()).toMatchObject({ balance: 8, reserved: 0 });
  },
);

test("a stream whose client hangs up goes on, is charged once, and replays whole", async () => {
  const { gate, source, reader, row, retry } = await openStream({ key: "k" });
  await reader.cancel();
  source.end("data: 2\n\n");
  await gate.idle();
  expect((await retry()).text).toBe("data: 1\n\ndata: 2\n\n");
  expect((await row()).balance).toBe(5);
});

test.each([
  ["that the upstream cuts", (source) => source.socket.destroy(), {}, "backend"],
  ["that falls silent", () => {}, { timeout: "500ms" }, "silence"],
])("a stream %s is cut for the client too, free, and not replayed", async (_, end, route, by) => {
  const { gate, source, response, reader, row, retry } = await openStream({ key: "k", ...route });
  end(source);
  await expect(reader.read()).rejects.toThrow();
  await gate.idle();
  expect(await row()).toMatchObject({ balance: 10, reserved: 0 });
  expect(await logged(gate, response)).toMatchObject({ outcome: "cut", error: { detail: { by } } });
  expect(await retry()).toMatchObject({ status: 409, json: { code: "result_not_stored" } });
});

test("a backend that broke off just before the caller hung up came first, whichever is read first", async () => {
  const { gate, source, response, reader, row } = await openStream({ key: "k" });
  source.socket.destroy();
  await reader.cancel();
  await gate.idle();
  expect(await row()).toMatchObject({ balance: 10, reserved: 0 });
  expect(await logged(gate, response)).toMatchObject({ error: { detail: { by: "backend" } } });
});

test("after a hang-up, a stream that never ends has one more timeout in all", async () => {
  const { gate, source, reader, row } = await openStream({ key: "k", timeout: "500ms" });
  const chatter = setInterval(() => source.write("data: more\n\n"), 20);
  await reader.cancel();
  await gate.idle().finally(() => clearInterval(chatter));
  await vi.waitUntil(() => source.destroyed);
  expect((await row()).balance).toBe(5);
});

test.each([
  [10 * MIB, 200],
  [10 * MIB + 1, 409],
])("an answer of %i bytes arrives whole, and its retry gets %i", async (size, status) => {
  const { backend, call } = await startShop((_, response) => response.end(Buffer.alloc(size, "abc")));
  expect((await call("POST /x", { key: "k" })).bytes.equals(Buffer.alloc(size, "abc"))).toBe(true);
  expect((await call("POST /x", { key: "k" })).status).toBe(status);
  expect(backend.runs).toHaveLength(1);
});

test("records that a handler stages while it streams commit at the end", async () => {
  async function* lines(records) {
    yield Buffer.from("{}\n");
    records.put("n", "a", {});
  }
  const headers = { "content-type": "application/x-ndjson" };
  const gate = await startGate({
    routes: {
      "POST /x": { handler: ({ records }) => new Response(ReadableStream.from(lines(records)), { headers }) },
      "GET /x": { handler: async ({ records }) => ({ body: await records.count("n") }) },
    },
  });
  const { call } = await gate.customer();
  expect((await call("POST /x")).text).toBe("{}\n");
  expect((await call("GET /x")).json).toBe(1);
});

test.each([
  ["what it had reported", ": oncegate-charge 2\n\n", 8, 409],
  ["nothing, and runs again", "data: 2\n\n", 10, 200],
])("a keyed, retrySafe stream that the upstream cuts costs %s", async (_, last, balance, status) => {
  const { gate, call, source, reader, row } = await openStream({ key: "k", retrySafe: true });
  source.write(last);
  await reader.read();
  source.socket.destroy();
  await gate.idle();
  expect(await row()).toMatchObject({ balance, reserved: 0 });
  expect((await call.raw("POST /x", { key: "k" })).status).toBe(status);
});

test("a cut is explained, and counted once", async () => {
  const { gate, source, response } = await openStream();
  expect(await logged(gate, response)).toMatchObject({ outcome: "executed" });
  source.socket.destroy();
  await gate.idle();
  const { explanation } = await logged(gate, response);
  expect(explanation).toMatch(/began with status 200, and was cut short.*broke off.*Nothing was charged/);
  await gate.tick();
  expect((await gate.ops("GET /requests?outcome=cut")).json.data).toHaveLength(1);
  expect((await gate.ops("GET /traffic")).text).toMatch(/"executed":0,"cut":1/);
});

test.each([
  ["ends", ({ source }) => source.end()],
  ["is renewed", ({ gate }) => gate.tick()],
])("a stream that has lost its lease by the time it %s is logged as cut, and needs attention", async (_, go) => {
  const stream = await openStream();
  const { gate, backend, response, reader, row } = stream;
  const other = await startGate({ upstream: backend.url }, gate.shared);
  gate.clock.advance("1m");
  await other.tick();
  await go(stream);
  await expect(reader.read()).rejects.toThrow();
  await gate.idle();
  await gate.tick();
  expect(await row()).toMatchObject({ balance: 10, reserved: 0 });
  expect(await logged(gate, response)).toMatchObject({ outcome: "cut", error: { detail: { by: "gateway" } } });
  expect(await booksOf(gate.ops).attention()).toMatchObject([{ type: "charge.uncollected" }]);
});

test("a caller who stops reading has cut the stream itself, and pays", async () => {
  const { gate, source, response, row } = await openStream({ timeout: "500ms" });
  source.write(Buffer.alloc(4 * MIB, "data: x\n\n"));
  await gate.idle();
  expect((await row()).balance).toBe(5);
  expect(await logged(gate, response)).toMatchObject({ outcome: "cut", error: { detail: { by: "caller" } } });
});

test('with onHangUp: "stop", a hang-up closes the backend\'s connection, unless there is a key', async () => {
  const [keyless, keyed] = [await openStream({ onHangUp: "stop" }), await openStream({ onHangUp: "stop", key: "k" })];
  await Promise.all([keyed.reader.cancel(), keyless.reader.cancel()]);
  await keyless.gate.idle();
  await vi.waitUntil(() => keyless.source.destroyed);
  expect((await keyless.row()).balance).toBe(5);
  expect(await logged(keyless.gate, keyless.response)).toMatchObject({ error: { detail: { by: "caller" } } });

  keyed.source.end("data: 2\n\n");
  await keyed.gate.idle();
  expect((await keyed.retry()).text).toBe("data: 1\n\ndata: 2\n\n");
});

test.each([
  ["too large to keep", { key: "k" }, {}, (response) => response.end(Buffer.alloc(12 * MIB))],
  ["stopped", {}, { onHangUp: "stop" }, (response) => response.writeHead(200, SSE).end("data: 1\n\n")],
])("an answer that is %s, and whose caller had left, is free", async (_, options, route, respond) => {
  const reached = latch();
  const shop = await startShop((_, response) => reached.open(response), {
    routes: { "POST /x": { price: 5, ...route } },
  });
  const hangUp = new AbortController();
  const calling = shop.call.raw("POST /x", { signal: hangUp.signal, ...options });
  const response = await reached;
  hangUp.abort();
  respond(response);
  await (await calling).body.cancel();
  await shop.gate.idle();
  expect(await shop.row()).toMatchObject({ balance: 10, reserved: 0 });
});

/** A handler's stream whose chunks are all there at once. */
async function startFlood(chunks, end = (controller) => controller.close()) {
  const handler = () =>
    new Response(
      new ReadableStream({
        start: (controller) => chunks.forEach((chunk) => void controller.enqueue(Buffer.from(chunk))),
        pull: end,
      }),
      { headers: SSE },
    );
  const gate = await startGate({ routes: { "POST /x": { price: 5, handler } } });
  return { gate, ...(await gate.customer({ balance: 100 })) };
}

test.each([200, 60_000, 1.5 * MIB])("fast streams of %i-byte events pass in turns, and arrive whole", async (size) => {
  const events = Array.from({ length: (1.5 * MIB) / size }, (_, i) => `data: ${i}`.padEnd(size - 2).concat("\n\n"));
  const { gate, call } = await startFlood(events);
  const turns = vi.spyOn(gate.runtime.shares.requestTurns, "take");
  const answers = await Promise.all(["a", "b", undefined].map((key) => call("POST /x", { key })));
  expect(answers.map(({ text }) => text === events.join(""))).toEqual([true, true, true]);
  expect(turns.mock.calls.length).toBeGreaterThanOrEqual(3 * 24);
  expect(turns.mock.calls.length).toBeLessThanOrEqual(3 * 26);
});

test("what a backend reported before it broke off counts, though the stream was waiting for its turn", async () => {
  const { gate, source, reader, row } = await openStream();
  const waiting = latch();
  vi.spyOn(gate.runtime.shares.requestTurns, "take").mockImplementation(() => {
    waiting.open();
    return new Promise(() => {});
  });
  source.write(`data: ${"x".repeat(10_000)}\n\n: oncegate-charge 2\n\n`);
  await waiting;
  source.socket.destroy();
  await expect(async () => {
    while (!(await reader.read()).done);
  }).rejects.toThrow();
  await gate.idle();
  expect(await row()).toMatchObject({ balance: 8, reserved: 0 });
});
