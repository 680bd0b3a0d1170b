/** Counts tokens roughly, for an estimate. The backend's own count is what is charged. */

export type Json = Record<string, unknown>;

const NO_MEMBERS: Json = Object.freeze({});

export const isObject = (value: unknown): value is Json => typeof value === "object" && value !== null;
export const membersOf = (value: unknown): Json => (isObject(value) ? value : NO_MEMBERS);

const BYTES_PER_TOKEN = 4;
const TOKENS_PER_FILE = 1500;

export const tokensIn = (textBytes: number) => Math.ceil(textBytes / BYTES_PER_TOKEN);

/** The members of a request that the model reads. The others are settings. */
const PROMPT = ["messages", "input", "prompt", "system", "instructions", "tools", "query", "documents"];
const FILE_TYPES = /^((input_)?(image|audio|video|file)(_url)?|base64)$/;

/** A file's size in base64 says little about its tokens, so each counts the same. */
export function promptTokens(body: Json): number {
  let textBytes = 0;
  let tokens = 0;
  // A list of what is left to visit, because a caller chooses how deep the body is.
  const pending: unknown[] = PROMPT.map((name) => body[name]);
  while (pending.length > 0) {
    const value = pending.pop();
    if (typeof value === "string") textBytes += Buffer.byteLength(value);
    // A prompt may be given as the numbers of its tokens.
    else if (typeof value === "number") tokens += 1;
    else if (Array.isArray(value)) for (const item of value) pending.push(item);
    else if (!isObject(value)) continue;
    else if (typeof value.type === "string" && FILE_TYPES.test(value.type)) tokens += TOKENS_PER_FILE;
    else for (const name in value) if (name !== "role" && name !== "type") pending.push(value[name]);
  }
  return tokens + tokensIn(textBytes);
}

/** The members that hold what a model wrote, or lead to it. Events that repeat earlier text have it under others. */
const WRITTEN = new Set([
  ...["choices", "delta", "message", "output", "content", "summary", "tool_calls", "function"],
  ...["text", "refusal", "arguments", "partial_json", "thinking", "reasoning", "reasoning_content"],
]);
const MAX_DEPTH = 8;

export function writtenBytes(value: unknown, depth = 0): number {
  if (typeof value === "string") return Buffer.byteLength(value);
  if (!isObject(value) || depth > MAX_DEPTH) return 0;
  let bytes = 0;
  if (Array.isArray(value)) for (const item of value) bytes += writtenBytes(item, depth + 1);
  else {
    for (const name in value) {
      // vLLM sends the same reasoning under both names.
      const repeats = name === "reasoning" && value.reasoning_content;
      if (WRITTEN.has(name) && !repeats) bytes += writtenBytes(value[name], depth + 1);
    }
  }
  return bytes;
}
