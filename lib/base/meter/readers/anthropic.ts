import type { Reader } from "../types.ts";
import { llm } from "./llm.ts";
import { isObject, membersOf, writtenBytes } from "./tokens.ts";

/** Anthropic's Messages. */
export const anthropic: Reader = {
  ...llm,
  onlyText: /^\{"type":"content_block_delta","index":\d+,"delta":\{"type":"text_delta","text":"([^"\\]*)"\} *\}$/,

  read(value) {
    const { usage: own, message } = membersOf(value);
    const usage = own ?? membersOf(message).usage;
    if (!isObject(usage)) return undefined;
    // A stream's counts are running totals, and null leaves a count as it was.
    return {
      input: usage.input_tokens ?? undefined,
      cached_input: usage.cache_read_input_tokens || undefined,
      cache_write: usage.cache_creation_input_tokens || undefined,
      output: usage.output_tokens ?? undefined,
    };
  },

  ending(value) {
    const { type, delta } = membersOf(value);
    if (type === "error") return "failed";
    return type === "message_stop" || membersOf(delta).stop_reason ? "complete" : undefined;
  },

  measure: (value) => writtenBytes(value),
};
