// The vendors' own SDKs, on their default settings, against the built server and the config of docs/llm.md.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { describe, expect, test, vi } from "vitest";
import { latch, times } from "../lib/testing/http.ts";
import { booksOf } from "../lib/testing/meters.ts";
import { startModelServer } from "../lib/testing/model-server.ts";
import { startServer } from "./support/test-server.ts";

const [, GUIDE] = /```js\n(.*?)```/s.exec(readFileSync(new URL("../docs/llm.md", import.meta.url), "utf8"));
const OTHER_ROUTES = `"POST /v1/responses": { meter }, "POST /v1/embeddings": { meter },
  "POST /v1/messages": { meter: { ...meter, read: "anthropic" } },`;

async function startShop() {
  const model = await startModelServer();
  const config = GUIDE.replace("http://127.0.0.1:8080", model.url).replace("routes: {", `routes: { ${OTHER_ROUTES}`);
  const server = await startServer({ config });
  async function signUp(credits = 500) {
    const { id, secret: apiKey, account } = await server.customer({ api: "llm", credits });
    const books = booksOf(server.ops, id);
    return {
      openai: new OpenAI({ baseURL: `${server.url}/v1`, apiKey }),
      anthropic: new Anthropic({ baseURL: server.url, apiKey }),
      account,
      ...books,
      /** Once nothing is reserved any more. */
      settled: () =>
        vi.waitUntil(async () => (await account()).reserved === 0, { timeout: 20_000 }).then(books.charges),
    };
  }
  const story = async ({ request_id }) => (await server.ops(`GET /requests/${request_id}`)).json;
  return { server, runs: model.runs, script: model.script, signUp, story, ...(await signUp()) };
}

/** Forty bytes, so the input is estimated at 10 tokens. */
const PROMPT = "Why is the sky blue, and not some green?";
const CHAT = { model: "large", messages: [{ role: "user", content: PROMPT }], max_tokens: 300 };

/** Each API as a stream of pieces of text. */
const STREAMS = {
  chat: [
    ({ openai }) => openai.chat.completions.create({ ...CHAT, stream: true }),
    (chunk) => chunk.choices[0].delta.content,
  ],
  responses: [
    ({ openai }) => openai.responses.create({ model: "large", input: PROMPT, stream: true }),
    (event) => event.delta,
  ],
  messages: [({ anthropic }) => anthropic.messages.create({ ...CHAT, stream: true }), (event) => event.delta?.text],
};

/** The words of a stream. Leaving the loop early is how an SDK's user presses Stop. */
async function read(client, api, { most, onEvent } = {}) {
  const [open, textOf] = STREAMS[api];
  let words = 0;
  for await (const event of await open(client)) {
    onEvent?.();
    if (textOf(event) && ++words === most) break;
  }
  return words;
}

test("every API, streamed or not, is charged the sum worked out by hand", async () => {
  const shop = await startShop();
  const { openai, anthropic, script, runs } = shop;
  Object.assign(script, { input: 1000, cached: 400, output: 200 });

  const { data, response, request_id } = await openai.chat.completions
    .create({ ...CHAT, model: "small" })
    .withResponse();
  expect(data.choices[0].message.content).toHaveLength(800);
  expect(Object.fromEntries(response.headers)).toMatchObject({
    "x-ratelimit-limit-tokens": "90000",
    "x-ratelimit-remaining-tokens": "88800",
    "x-ratelimit-reset-tokens": expect.stringMatching(/^(1m0s|\d+s)$/),
  });
  expect(response.headers.has("anthropic-ratelimit-input-tokens-limit")).toBe(false);
  expect((await shop.story({ request_id })).explanation_parts.money).toBe(
    "It was charged 0.00 USD. With small, it used 1,000 input tokens at 0.15 USD per million, 400 cached input tokens " +
      "at 0.075 USD per million and 200 output tokens at 0.60 USD per million, which cost 0.0003 USD. " +
      "Charges are in steps of 0.01 USD, and what is left over is carried from each to the next.",
  );

  // A caller that didn't ask for usage would fail here on a chunk without choices.
  expect(await read(shop, "chat")).toBe(200);
  expect(JSON.parse(runs[1].body)).toEqual({ ...CHAT, stream: true, stream_options: { include_usage: true } });
  const asked = openai.chat.completions.stream({ ...CHAT, stream_options: { include_usage: true } });
  expect((await asked.finalChatCompletion()).usage.completion_tokens).toBe(200);
  expect((await openai.responses.create({ model: "large", input: PROMPT })).output_text).toHaveLength(800);
  expect(await read(shop, "responses")).toBe(200);
  expect((await openai.embeddings.create({ model: "small", input: PROMPT })).data[0].embedding).toEqual([1, 2]);
  script.written = 100;
  const message = await anthropic.messages.create(CHAT);
  expect(message._request_id).toMatch(/^req_/);
  expect((await anthropic.messages.stream(CHAT).finalMessage()).usage.output_tokens).toBe(200);

  // In cents. small: (1000 × 15 + 400 × 7.5 + 200 × 60) ÷ 10⁶. large: (1400 × 250 + 200 × 1000) ÷ 10⁶, and 100 × 250 more.
  const charges = await shop.settled();
  expect(charges.map(({ cost }) => cost)).toEqual(["0.03", "0.55", "0.55", "0.55", "0.55", "0.015", "0.575", "0.575"]);
  expect(charges.at(-1)).toMatchObject({
    label: "large",
    usage: { input: 1000, cached_input: 400, cache_write: 100, output: 200 },
    rates: { input: 250, cached_input: 250, cache_write: 250, output: 1000 },
  });
  // They come to 3.395.
  expect((await shop.account()).balance).toBe(497);
  expect([runs.length, await shop.problems(), await shop.attention()]).toEqual([8, [], []]);
});

test("a timeout's retry gets the first call's answer, for one run and one charge", async () => {
  const shop = await startShop();
  const calls = [
    (options) => shop.openai.withOptions(options).chat.completions.create(CHAT),
    (options) => shop.anthropic.withOptions(options).messages.create(CHAT),
    (options) => read({ openai: shop.openai.withOptions(options) }, "chat"),
  ];
  for (const call of calls) {
    const answered = latch();
    shop.script.wait = answered;
    // The backend answers only once the SDK has given up on its first attempt, and begins its second.
    const fetchSpy = vi.fn((...args) => {
      if (fetchSpy.mock.calls.length === 2) answered.open();
      return fetch(...args);
    });
    expect(await call({ timeout: 1000, fetch: fetchSpy })).toBeTruthy();
    expect(fetchSpy.mock.calls.length).toBeGreaterThan(1);
  }
  expect((await shop.settled()).map(({ cost }) => cost)).toEqual(["0.27", "0.27", "0.27"]);
  expect(shop.runs).toHaveLength(3);
});

test("Stop closes the backend's connection, and costs the input and the text that passed", async () => {
  const shop = await startShop();
  const closed = [];
  Object.assign(shop.script, { output: 200, stopAt: 5, stop: (response) => closed.push(once(response, "close")) });
  for (const api of Object.keys(STREAMS)) expect(await read(shop, api, { most: 5 })).toBe(5);
  await Promise.all(closed);

  const charges = await shop.settled();
  // Only Anthropic's API reports the input first. (10 × 250 + 5 × 1000) ÷ 10⁶, and (1000 × 250 + 5 × 1000) ÷ 10⁶.
  expect(charges.map(({ route, cost, estimated }) => `${route} ${cost} ${estimated}`).sort()).toEqual([
    "POST /v1/chat/completions 0.0075 true",
    "POST /v1/messages 0.255 true",
    "POST /v1/responses 0.0075 true",
  ]);
  await vi.waitFor(async () => expect((await shop.story(charges[0])).outcome).toBe("cut"), { timeout: 10_000 });
  expect((await shop.story(charges[0])).explanation_parts.money).toContain("That is an estimate");
  expect(await shop.attention()).toEqual([]);
});

describe.each([
  ["breaks its connection", (response) => response.write(":\n\n", () => response.destroy())],
  ["reports an error", (response, error) => response.end(error)],
])("a backend that %s", (_, stop) => {
  test("is paid only what it had reported", async () => {
    const shop = await startShop();
    for (const [api, stopAt] of [
      ["chat", 0],
      ["chat", 5],
      ["responses", 5],
      ["messages", 5],
    ]) {
      const begun = latch();
      Object.assign(shop.script, { stopAt, stop: (...given) => begun.then(() => stop(...given)) });
      // The SDK hands a Responses stream's error on as an event, and throws for the others.
      const failure = await read(shop, api, { onEvent: begun.open }).then(() => null, String);
      if (api !== "responses") expect(failure).toMatch(/terminated|Connection error|The engine died/);
      await shop.settled();
    }
    // Anthropic's first event has the input and one token: (1000 × 250 + 1 × 1000) ÷ 10⁶.
    const paid = (await shop.charges()).filter(({ cost }) => cost !== "0");
    expect(paid).toMatchObject([{ route: "POST /v1/messages", cost: "0.251", estimated: false }]);
    const outcomes = async () => (await shop.server.ops("GET /requests")).json.data.map(({ outcome }) => outcome);
    await vi.waitFor(async () => expect(await outcomes()).toEqual(Array(4).fill("cut")), { timeout: 10_000 });
    expect(shop.runs).toHaveLength(4);
  });
});

test("refusals are the SDKs' own errors, and only those that can pass are retried", async () => {
  const shop = await startShop();
  const fetchSpy = vi.fn(fetch);
  const failure = (promise) =>
    promise.then(
      () => null,
      (error) => error,
    );
  const chat = ({ openai }, body, options) =>
    openai.withOptions({ fetch: fetchSpy, ...options }).chat.completions.create({ ...CHAT, ...body });

  const unknown = await failure(chat(shop, { model: "huge" }));
  expect(unknown).toBeInstanceOf(OpenAI.BadRequestError);
  expect(unknown).toMatchObject({ param: "model", requestID: expect.stringMatching(/^req_/) });
  expect(unknown.message).toBe('400 There is no price for "huge". Nothing ran.');
  expect(await failure(chat(shop, {}, { apiKey: "wrong" }))).toMatchObject({ status: 401, code: "invalid_api_key" });

  // A cent pays for 10 tokens in at 250 a million and 997 out at 1,000.
  const poor = await shop.signUp(1);
  const broke = await failure(chat(poor, { max_tokens: 2000 }));
  expect(broke).toMatchObject({ status: 429, type: "insufficient_quota", code: "insufficient_quota" });
  expect(broke.message).toContain("a max_tokens of 997");
  const refused = await failure(
    poor.anthropic.withOptions({ fetch: fetchSpy }).messages.create({ ...CHAT, max_tokens: 998 }),
  );
  expect(refused).toBeInstanceOf(Anthropic.RateLimitError);
  expect(refused).toMatchObject({
    requestID: expect.stringMatching(/^req_/),
    error: { error: { type: "insufficient_quota" } },
  });
  expect([fetchSpy.mock.calls.length, shop.runs.length]).toEqual([4, 0]);
  expect((await chat(poor, { max_tokens: 997 })).id).toBe("chatcmpl-1");

  // The ninth call at once is refused, and its retry finds a place.
  const answered = latch();
  shop.script.wait = answered;
  const statuses = [];
  const noting = async (...args) => {
    const response = await fetch(...args);
    if (statuses.push(response.status) === 1) answered.open();
    return response;
  };
  await times(9, (i) => chat(shop, { user: `${i}` }, { fetch: noting }));
  expect(statuses).toEqual([429, ...Array(9).fill(200)]);

  shop.script.input = 90_000;
  await chat(shop);
  const spent = await failure(chat(shop, {}, { maxRetries: 0 }));
  expect(spent).toMatchObject({ status: 429, code: "rate_limit_exceeded" });
  expect([spent.headers.get("x-ratelimit-remaining-tokens"), spent.headers.get("x-should-retry")]).toEqual([
    "0",
    "true",
  ]);
});
