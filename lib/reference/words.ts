import { formatDuration } from "../base/util/units.ts";
import { counted } from "../domain/explain/words.ts";

export { listed, sentences } from "../domain/explain/words.ts";

export const code = (text: string | number) => `\`${text}\``;
export const either = (items: string[]) => new Intl.ListFormat("en-GB", { type: "disjunction" }).format(items);

const UNITS: Record<string, string> = { d: "day", h: "hour", m: "minute", s: "second", ms: "millisecond" };

/** "30 seconds". One day is "24 hours", so that nobody reads it as a calendar day. */
export function span(ms: number): string {
  const [, amount = "", unit = ""] = /^(\d+)(\w+)$/.exec(formatDuration(ms).replace(/^1d$/, "24h")) ?? [];
  return counted(Number(amount), UNITS[unit] ?? unit);
}

const SPELLINGS: Record<string, string> = { id: "ID", api: "API", ratelimit: "RateLimit" };

/** Contracts keep header names in lower case, and people know them otherwise. */
export const headerName = (name: string) =>
  name.replace(/[a-z]+/g, (word) => SPELLINGS[word] ?? word.charAt(0).toUpperCase() + word.slice(1));
