import { describe, expect, test } from "vitest";
import { MIB } from "../../base/util/units.ts";
import { startGate } from "../../testing/gate.ts";
import { startBackend } from "../../testing/http.ts";
import { booksOf } from "../../testing/meters.ts";

const SSE = { "content-type": "text/event-stream" };
const JSON_TYPE = { "content-type": "application/json" };
const events = (...values) => values.map((value) => `data: ${JSON.stringify(value)}\n\n`).join("");

/** One call to a backend that gives this answer. Whatever it reports, the caller must get it as it is. */
async function charged(route, headers, text, body = { model: "m", messages: [] }) {
  const backend = await startBackend((_, response) => response.writeHead(200, headers).end(text));
  const gate = await startGate({ upstream: backend.url, routes: { "POST /x": route } });
  const { id, call, row } = await gate.customer({ balance: 10_000 });
  const answer = await call.raw("POST /x", { body });
  expect((await answer.text()) === text).toBe(true);
  await gate.tick();
  const books = booksOf(gate.ops, id);
  const attention = (await books.attention()).map(({ type }) => type).sort();
  expect(await books.problems()).toEqual([]);
  return { ...(await books.charges())[0], attention, fraction: (await row()).fraction };
}

describe("a route with a price of 1,000", () => {
  const MISREPORTED = ["charge.misreported"];

  test.each([
    ["7.5", { amount: -7, cost: "7.5", usage: null, fraction: "0.5", attention: [] }],
    ["1e-05", { amount: 0, cost: "0.00001", attention: [] }],
    ["7.0", { amount: -7, cost: null, attention: [] }],
    ["1000.5", { amount: -1000, fraction: "0", attention: MISREPORTED }],
    ["-1", { amount: -1000, attention: MISREPORTED }],
    ["7,5", { amount: -1000, attention: MISREPORTED }],
    ["", { amount: -1000, attention: MISREPORTED }],
  ])("takes Oncegate-Charge: %s", async (report, expected) => {
    expect(await charged({ price: 1000 }, { ...JSON_TYPE, "oncegate-charge": report }, "{}")).toMatchObject(expected);
  });

  test.each([
    [": oncegate-charge 3\n\ndata: [DONE]\n\n", { amount: -3, attention: [] }],
    [`:oncegate-charge 1\r\n: Oncegate-Charge: 2.5\r\n${events("x".repeat(70_000))}`, { amount: -2, cost: "2.5" }],
    ["data: : oncegate-charge 3\n\n", { amount: -1000, attention: [] }],
    [": oncegate-charge 3\n: oncegate-charge many\n", { amount: -3, attention: MISREPORTED }],
  ])("takes the last comment that it can read, anywhere in a stream: %#", async (text, expected) => {
    expect(await charged({ price: 1000 }, SSE, text)).toMatchObject(expected);
  });
});

describe("a meter's own read", () => {
  const meter = (read) => ({ meter: { rates: { input: 1, output: 2 }, estimate: { input: 50 }, read } });
  const gemini = ({ usageMetadata: usage }) => ({
    input: usage?.promptTokenCount,
    output: usage?.candidatesTokenCount,
  });
  const ollama = (line) => ({ input: line.prompt_eval_count, output: line.eval_count });

  test("follows Gemini's running totals, Ollama's last line, a header and a comment", async () => {
    const chunks = [{ promptTokenCount: 7, candidatesTokenCount: 1 }, { candidatesTokenCount: 9 }, undefined];
    const lines = '{"done":false}\n{"done":true,"prompt_eval_count":7,"eval_count":9}';
    const header = { ...SSE, "oncegate-usage": "input=7, output=1" };
    const expected = { amount: -25, usage: { input: 7, output: 9 }, attention: [] };
    const stream = `${events(...chunks.map((usageMetadata) => ({ usageMetadata })))}data: [DONE]\n\ndata: bye\n\n`;
    expect(await charged(meter(gemini), SSE, stream)).toMatchObject(expected);
    expect(await charged(meter(ollama), { "content-type": "application/x-ndjson" }, lines)).toMatchObject(expected);
    expect(await charged(meter(), header, ": oncegate-usage output=9\n\n")).toMatchObject(expected);
  });

  test("may throw, be async, or meet broken JSON", async () => {
    const stream = events({}, { usage: { n: 4 } });
    const strict = meter(({ usage }) => ({ input: usage.n }));
    expect(await charged(strict, SSE, stream)).toMatchObject({ amount: -4, attention: ["usage.unreadable"] });
    const estimated = { amount: -50, estimated: true };
    const rejecting = meter(() => Promise.reject(new Error("No")));
    expect(await charged(rejecting, SSE, stream)).toMatchObject({
      ...estimated,
      attention: ["usage.estimated", "usage.invalid"],
    });
    expect(await charged(strict, JSON_TYPE, '{"usage":')).toMatchObject({
      ...estimated,
      attention: ["usage.estimated", "usage.unreadable"],
    });
  });

  test("gets all of a large answer that is kept whole", async () => {
    const rows = meter(({ rows }) => ({ input: rows.length }));
    const text = JSON.stringify({ rows: Array(5).fill("x".repeat(MIB)) });
    expect(await charged(rows, JSON_TYPE, text)).toMatchObject({ amount: -5, attention: [] });
  });
});

describe("the openai reader", () => {
  const route = { meter: { read: "openai", rates: { input: 1, output: 1 } } };
  const delta = (content) => ({ choices: [{ delta: { content } }] });
  const DONE = "data: [DONE]\n\n";

  test("finds usage at the end of 10 MB, in an event or in an answer", async () => {
    const response = { output: [{ text: "x".repeat(10 * MIB) }], usage: { input_tokens: 3, output_tokens: 4 } };
    const expected = { amount: -7, estimated: false, attention: [] };
    expect(await charged(route, SSE, events({ type: "response.completed", response }))).toMatchObject(expected);
    expect(await charged(route, JSON_TYPE, JSON.stringify(response))).toMatchObject(expected);
  });

  test.each([
    ["an event of 10 MB", () => events(delta("x".repeat(10 * MIB)))],
    ["a malformed event", () => 'data: {"choices":[\n\n'],
  ])("reads on after %s, and says so", async (_, event) => {
    const text = event() + events({ choices: [], usage: { prompt_tokens: 3, completion_tokens: 4 } }) + DONE;
    expect(await charged(route, SSE, text)).toMatchObject({ amount: -7, attention: ["usage.unreadable"] });
  });

  test("estimates an answer without usage from its text, and one without text from its request", async () => {
    const body = { model: "m", messages: [{ role: "user", content: "12345678" }], max_tokens: 99 };
    const estimated = (output) => ({ usage: { input: 2, output }, estimated: true, attention: ["usage.estimated"] });
    expect(await charged(route, SSE, events(delta("abcde"), delta("語語")) + DONE, body)).toMatchObject(estimated(3));
    const whole = JSON.stringify({ choices: [{ message: { role: "assistant", content: "abcdefgh" } }] });
    expect(await charged(route, JSON_TYPE, whole, body)).toMatchObject(estimated(2));
    expect(await charged(route, JSON_TYPE, "{}", body)).toMatchObject(estimated(99));
  });

  test("charges nothing for a stream that just stops", async () => {
    expect(await charged(route, SSE, events(delta("abcd")))).toMatchObject({ amount: 0, usage: {} });
  });
});
