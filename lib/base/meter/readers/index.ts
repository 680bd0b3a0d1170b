import { anthropic } from "./anthropic.ts";
import { openai } from "./openai.ts";

export const READERS = { openai, anthropic };
export type ReaderName = keyof typeof READERS;
