import { expect, test } from "vitest";
import { READERS } from "./index.ts";

const { openai, anthropic } = READERS;
const CHAT = "/v1/chat/completions";
const user = (content) => ({ messages: [{ role: "user", content }] });
const BASE64 = "A".repeat(100_000);

test.each([
  [CHAT, user("12345678"), { input: 2, output: 4096 }],
  [CHAT, { ...user("語語語語"), max_tokens: 9, max_completion_tokens: 5, n: 3 }, { input: 3, output: 15 }],
  [CHAT, { ...user(""), max_tokens: -1 }, { input: 0, output: 4096 }],
  [
    CHAT,
    user([{ type: "image_url", image_url: { url: `data:image/png;base64,${BASE64}` } }]),
    { input: 1500, output: 4096 },
  ],
  [CHAT, user([{ type: "text", text: `data:image/png;base64,${BASE64}` }]), { input: 25_006, output: 4096 }],
  [
    "/v1/messages",
    { ...user([{ type: "document", source: { type: "base64", data: BASE64 } }]), system: "1234", max_tokens: 7 },
    { input: 1501, output: 7 },
  ],
  ["/v1/responses", { input: "1234", max_output_tokens: 16 }, { input: 1, output: 16 }],
  ["/v1/completions", { prompt: ["1234", "1234"], max_tokens: 10 }, { input: 2, output: 20 }],
  ["/v1/embeddings", { input: [[1, 2, 3]] }, { input: 3 }],
])("estimates a call to %s: %#", (path, body, estimate) => {
  expect(openai.estimate?.({ path, body })).toEqual(estimate);
});

test.each([
  [{ body: { model: "small", stream: true } }, undefined],
  [{ body: { model: "small" }, isForm: true, path: "/v1/audio/transcriptions" }, undefined],
  [{ body: { model: "small" }, isForm: true }, "Expected a JSON object"],
  [{ body: undefined }, "Expected a JSON object"],
  [{ body: [] }, "Expected a JSON object"],
  [{ body: { model: ["small"] } }, "to be a string"],
  [{ body: { model: { toString: 1 } } }, "to be a string"],
  [{ body: { model: "small", MODEL: "large" } }, 'not "MODEL"'],
  [{ body: { stream_options: { include_usage: true, Include_Usage: false } } }, 'not "Include_Usage"'],
  [{ body: { model: "small", ſtream: true } }, 'Send "stream" alone'],
])("a request that the backend might read otherwise than it is priced is refused: %j", (request, why) => {
  expect(openai.refuse?.({ path: CHAT, ...request })).toEqual(why && expect.stringContaining(why));
});

test("asks for usage only where a stream would have none", () => {
  const ask = (path, body) => openai.askForUsage?.({ path, body });
  expect(ask(CHAT, { stream: true, stream_options: { include_usage: false, other: 1 } })).toEqual({
    stream_options: { include_usage: true },
  });
  expect(ask(CHAT, { stream: true, stream_options: { include_usage: true } })).toBeUndefined();
  expect(ask(CHAT, { stream: false })).toBeUndefined();
  expect(ask("/v1/responses", { stream: true, input: "x" })).toBeUndefined();
});

test("a chunk with content, or without usage, is never the extra one", () => {
  const usage = { prompt_tokens: 1 };
  const chunks = [
    { choices: [], usage },
    { choices: [{ delta: {} }], usage },
    { choices: [], prompt_filter_results: [] },
  ];
  expect(chunks.map((chunk) => openai.isExtra?.(chunk))).toEqual([true, false, false]);
});

test("no JSON value makes a reader throw", () => {
  const odd = [
    null,
    1,
    "x",
    [],
    [null],
    { choices: [null] },
    { usage: 1 },
    { response: null, message: null, delta: null },
  ];
  for (const reader of [openai, anthropic]) {
    for (const value of odd) {
      expect([reader.read(value), reader.ending?.(value), reader.isExtra?.(value) ?? false]).toEqual([
        undefined,
        undefined,
        false,
      ]);
    }
  }
});

const chunk = (choice, more = "") =>
  `{"id":"c-1","object":"chat.completion.chunk","created":1,"choices":[${choice}]${more}}`;

test.each([
  [openai, true, chunk('{"index":0,"delta":{"content":" é語"},"logprobs":null,"finish_reason":null}', ',"usage":null')],
  [openai, true, chunk('{"finish_reason":null,"index":0,"delta":{"content":""}}', ',"model":"m","obfuscation":"Xy"')],
  [openai, false, chunk('{"index":0,"delta":{"content":"a"},"finish_reason":"stop"}')],
  [openai, false, chunk('{"index":0,"delta":{"content":"a"}}', ',"usage":{"completion_tokens":1}')],
  [openai, false, chunk('{"index":0,"delta":{"content":"a"}}', ',"error":{"message":"no"}')],
  [openai, false, chunk('{"index":0,"delta":{"content":"a"}},{"index":1,"delta":{"content":"b"}}')],
  [openai, false, chunk('{"index":0,"delta":{"content":"\\n"}}')],
  [openai, false, chunk('{"index":0,"delta":{"content":"a"}}').slice(0, -1)],
  [anthropic, true, '{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"Hé"}   }'],
  [anthropic, false, '{"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{"output_tokens":2}}'],
])("an event goes unparsed only if parsing it would find nothing but its text: %#", (reader, isOnlyText, data) => {
  const text = reader.onlyText.exec(data)?.[1];
  expect(text !== undefined).toBe(isOnlyText);
  if (!isOnlyText) return;
  const value = JSON.parse(data);
  const found = [reader.read(value), reader.ending(value), reader.measure(value)];
  expect(found).toEqual([undefined, undefined, Buffer.byteLength(text)]);
});
