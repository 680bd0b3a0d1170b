import { sendJson, startBackend } from "./http.ts";

/** Each word is four bytes, and so is also estimated as one token. */
const WORD = "abc ";

/** What each API sends, in the vendors' own shapes: a whole answer, or the events before, for and after each word. */
const APIS = {
  "/v1/chat/completions"({ input, cached, written, output }, body) {
    const prompt_tokens_details = { cached_tokens: cached, cache_write_tokens: written };
    const usage = { prompt_tokens: input + cached + written, completion_tokens: output, prompt_tokens_details };
    const asked = body.stream_options?.include_usage;
    const chunk = (delta, finish_reason = null) => ({
      id: "chatcmpl-1",
      object: "chat.completion.chunk",
      choices: [{ index: 0, delta, finish_reason }],
      ...(asked && { usage: null }),
    });
    const message = { role: "assistant", content: WORD.repeat(output) };
    return {
      whole: { id: "chatcmpl-1", choices: [{ index: 0, message, finish_reason: "stop" }], usage },
      before: [chunk({ role: "assistant", content: "" })],
      word: chunk({ content: WORD }),
      after: [chunk({}, "stop"), ...(asked ? [{ id: "chatcmpl-1", choices: [], usage }] : []), "[DONE]"],
      error: [{ error: { message: "The engine died", type: "server_error" } }, "[DONE]"],
    };
  },

  "/v1/responses"({ input, cached, output }) {
    const usage = {
      input_tokens: input + cached,
      input_tokens_details: { cached_tokens: cached },
      output_tokens: output,
    };
    const text = WORD.repeat(output);
    const item = { type: "message", role: "assistant", content: [{ type: "output_text", text }] };
    const response = { id: "resp_1", object: "response", output: [item], usage };
    return {
      whole: response,
      before: [{ type: "response.created", response: { ...response, output: [], usage: null } }],
      word: { type: "response.output_text.delta", delta: WORD },
      after: [
        { type: "response.output_text.done", text },
        { type: "response.completed", response },
      ],
      error: [{ type: "error", code: "server_error", message: "The engine died" }],
    };
  },

  "/v1/embeddings": ({ input }) => ({
    // Two floats of 32 bits, as the SDK asks for them.
    whole: { data: [{ index: 0, embedding: "AACAPwAAAEA=" }], usage: { prompt_tokens: input, total_tokens: input } },
  }),

  "/v1/messages"({ input, cached, written, output }) {
    const usage = { input_tokens: input, cache_read_input_tokens: cached, cache_creation_input_tokens: written };
    const message = { id: "msg_1", type: "message", role: "assistant", content: [] };
    const content = [{ type: "text", text: WORD.repeat(output) }];
    return {
      whole: { ...message, content, stop_reason: "end_turn", usage: { ...usage, output_tokens: output } },
      before: [
        { type: "message_start", message: { ...message, usage: { ...usage, output_tokens: 1 } } },
        { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
      ],
      word: { type: "content_block_delta", index: 0, delta: { type: "text_delta", text: WORD } },
      after: [
        { type: "content_block_stop", index: 0 },
        {
          type: "message_delta",
          delta: { stop_reason: "end_turn" },
          usage: { input_tokens: null, output_tokens: output },
        },
        { type: "message_stop" },
      ],
      error: [{ type: "error", error: { type: "overloaded_error", message: "The engine died" } }],
    };
  },
};

const frame = (event) =>
  `${event.type ? `event: ${event.type}\n` : ""}data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`;

/**
 * A server of OpenAI's and Anthropic's APIs that knows nothing of Oncegate. The test sets `script` between calls:
 * the tokens to report; `wait`, a promise to await before answering; and `stopAt`, the words after which a stream does
 * as `stop(response, error)` says in place of its end.
 */
export async function startModelServer() {
  const script = { input: 1000, cached: 0, written: 0, output: 20, wait: null, stopAt: null, stop: null };
  const backend = await startBackend(async (request, response) => {
    const body = JSON.parse(request.body);
    const { wait, stopAt, stop, output } = script;
    const { whole, before, word, after, error } = APIS[request.url](script, body);
    await wait;
    const limits = { "x-ratelimit-limit-tokens": "30000000", "anthropic-ratelimit-input-tokens-limit": "400000" };
    if (!body.stream) return sendJson(response, 200, whole, limits);

    response.writeHead(200, { "content-type": "text/event-stream; charset=utf-8", ...limits });
    for (const event of [...before, ...Array(stopAt ?? output).fill(word)]) response.write(frame(event));
    if (stopAt === null) response.end(after.map(frame).join(""));
    else stop(response, error.map(frame).join(""));
  });
  return { ...backend, script };
}
