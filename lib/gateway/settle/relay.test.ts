import { expect, test, vi } from "vitest";
import { MIB } from "../../base/util/units.ts";
import { startGate, startShop } from "../../testing/gate.ts";
import { latch } from "../../testing/http.ts";

/** A priced event stream that the test writes to, with its first event already read. */
async function openStream({ key, ...route } = {}) {
  const opened = latch();
  const shop = await startShop(
    (_, response) => {
      response.writeHead(200, { "content-type": "text/event-stream" }).write("data: 1\n\n");
      opened.open(response);
    },
    { routes: { "POST /x": { price: 5, ...route } } },
  );
  const response = await shop.call.raw("POST /x", { key });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  expect((await reader.read()).value).toBe("data: 1\n\n");
  return { ...shop, source: await opened, response, reader, retry: () => shop.call("POST /x", { key }) };
}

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
  ["that the upstream cuts", (source) => source.socket.destroy(), {}],
  ["that falls silent", () => {}, { timeout: "500ms" }],
])("a stream %s is cut for the client too, charged, and not replayed", async (_, end, route) => {
  const { gate, source, reader, row, retry } = await openStream({ key: "k", ...route });
  end(source);
  await expect(reader.read()).rejects.toThrow();
  await gate.idle();
  expect(await row()).toMatchObject({ balance: 5, reserved: 0 });
  expect(await retry()).toMatchObject({ status: 409, json: { code: "result_not_stored" } });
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
