import type { RequestListener } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

interface Chat {
  model?: string;
  messages?: unknown;
  input?: unknown;
  max_tokens?: number;
  stream?: boolean;
  stream_options?: { include_usage?: boolean };
}

const TEXT = "This is the demo's stand-in for a language model. It says the same whatever it is asked. ";
const WORDS = TEXT.repeat(12).split(/(?<= )/);

/** Answers as an OpenAI-compatible server does, a word for a token. Once live, it takes its time and breaks some streams. */
export function sampleModel(isLive: () => boolean): RequestListener {
  let streams = 0;

  return async (request, response) => {
    const chat = ((await json(request).catch(() => null)) ?? {}) as Chat;
    const send = (body: object) => response.setHeader("content-type", "application/json").end(JSON.stringify(body));
    const { model } = chat;
    const prompt_tokens = Math.ceil(JSON.stringify(chat.messages ?? chat.input ?? "").length / 4);
    if (request.method !== "POST") return send({ data: ["small", "large", "embed"].map((id) => ({ id })) });
    if (chat.input) return send({ model, data: [{ index: 0, embedding: [0.6, 0.8] }], usage: { prompt_tokens } });

    const words = WORDS.slice(0, chat.max_tokens);
    // As if the first half of every long prompt had been seen before.
    const prompt_tokens_details = { cached_tokens: prompt_tokens > 1024 ? prompt_tokens >> 1 : 0 };
    const usage = { prompt_tokens, prompt_tokens_details, completion_tokens: words.length };
    if (!chat.stream) {
      if (isLive()) await sleep(4 * words.length);
      const message = { role: "assistant", content: words.join("") };
      return send({ model, choices: [{ index: 0, message, finish_reason: "stop" }], usage });
    }

    const breaks = isLive() && ++streams % 20 === 3;
    const event = (body: object) => response.write(`data: ${JSON.stringify({ model, ...body })}\n\n`);
    response.setHeader("content-type", "text/event-stream");
    for (const [i, content] of words.entries()) {
      if (response.destroyed || (breaks && i === 10)) return response.destroy();
      event({ choices: [{ index: 0, delta: { content } }] });
      if (isLive()) await sleep(20);
    }
    event({ choices: [{ index: 0, delta: {}, finish_reason: "stop" }] });
    if (chat.stream_options?.include_usage) event({ choices: [], usage });
    response.end("data: [DONE]\n\n");
  };
}
