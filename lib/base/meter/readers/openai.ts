import type { Reader } from "../types.ts";
import { llm } from "./llm.ts";
import { isObject, membersOf, writtenBytes } from "./tokens.ts";

/** Members that say nothing about a chunk's content, usage or ending. */
const LABEL = String.raw`"(?:id|object|created|model|system_fingerprint|service_tier|obfuscation|index)":(?:"[^"\\]*"|\d{1,15})`;
const EMPTY = `"(?:usage|finish_reason|logprobs|system_fingerprint|token_ids)":null`;
const among = (member: string) =>
  String.raw`\{(?:(?:${LABEL}|${EMPTY}),){0,9}${member}(?:,(?:${LABEL}|${EMPTY})){0,9}\}`;
const CHOICE = among(String.raw`"delta":\{"content":"([^"\\]*)"\}`);

/** Chat, completions, embeddings and Responses, as OpenAI, vLLM, llama.cpp and Ollama answer them. */
export const openai: Reader = {
  ...llm,
  lastEvent: "[DONE]",
  onlyText: new RegExp(`^${among(String.raw`"choices":\[${CHOICE}\]`)}$`),

  read(value) {
    const { usage: own, response } = membersOf(value);
    const usage = own ?? membersOf(response).usage;
    if (!isObject(usage)) return undefined;
    const prompt = usage.prompt_tokens ?? usage.input_tokens ?? undefined;
    const details = membersOf(usage.prompt_tokens_details ?? usage.input_tokens_details);
    const cached = details.cached_tokens || undefined;
    const written = details.cache_write_tokens || undefined;
    return {
      // OpenAI's total includes what the cache read and wrote.
      input: typeof prompt === "number" ? prompt - countIn(cached) - countIn(written) : prompt,
      cached_input: cached,
      cache_write: written,
      output: usage.completion_tokens ?? usage.output_tokens ?? undefined,
    };
  },

  askForUsage({ path, body }) {
    const { stream, stream_options, messages } = membersOf(body);
    // Responses always reports usage, and refuses this option.
    const takesOption = Array.isArray(messages) || /\/completions\/?$/i.test(path);
    if (!stream || !takesOption || membersOf(stream_options).include_usage === true) return undefined;
    return { stream_options: { include_usage: true } };
  },

  isExtra(value) {
    const { usage, choices, error } = membersOf(value);
    return isObject(usage) && !error && !(Array.isArray(choices) && choices.length > 0);
  },

  ending(value) {
    const { error, type, choices, usage } = membersOf(value);
    if (error || type === "error" || type === "response.failed") return "failed";
    if (type === "response.completed" || type === "response.incomplete") return "complete";
    // vLLM can put a running count in every chunk, so usage ends an answer only in a chunk without content.
    const finished =
      Array.isArray(choices) && choices.length > 0 ? membersOf(choices[0]).finish_reason : isObject(usage);
    return finished ? "complete" : undefined;
  },

  measure(value) {
    const { type, delta } = membersOf(value);
    if (typeof type !== "string") return writtenBytes(value);
    // A Responses stream says everything twice: in pieces, and then whole. Its audio is no text.
    return type.endsWith(".delta") && !type.endsWith("audio.delta") ? writtenBytes(delta) : 0;
  },
};

const countIn = (value: unknown) => (typeof value === "number" && value > 0 ? value : 0);
