import type { Difference } from "../../../db/vocabulary.ts";
import { MASK } from "../../base/util/mask.ts";
import { counted, listed } from "./words.ts";

const NAMED_FIELDS = 3;
const QUOTED_CHARS = 60;

/** How a request differs from the first under its key, to follow "first used with". */
export function diffInWords(diff: Difference[] | null): string {
  if (!diff?.length) return "a different request";
  // Another endpoint has other fields as a matter of course.
  const endpoint = diff.filter(({ path }) => path === "method" || path === "path");
  const shown = endpoint.length > 0 ? endpoint : diff.slice(0, NAMED_FIELDS);
  const more = endpoint.length > 0 ? 0 : diff.length - shown.length;
  return listed([...shown.map(inWords), ...(more > 0 ? [counted(more, "more difference")] : [])]);
}

function inWords(difference: Difference): string {
  const name = nameOf(difference.path);
  if (!("after" in difference)) return `${name} (this one has none)`;
  if (!("before" in difference)) return `no ${name} (this one has it)`;
  const change = howItChanged(difference.before, difference.after);
  return `a different ${name}${change ? ` (${change})` : ""}`;
}

function nameOf(path: string): string {
  if (path.startsWith("body.")) return `\`${path.slice("body.".length)}\``;
  return path.startsWith("query.") ? `query parameter \`${path.slice("query.".length)}\`` : path;
}

function howItChanged(before: unknown, after: unknown): string | undefined {
  if (before === MASK || after === MASK) return undefined;
  const [first, second] = [JSON.stringify(before), JSON.stringify(after)];
  // Long values are logged cut short, perhaps before the place where they differ.
  if (first === second) return undefined;
  const hidden = typeof before === "string" && typeof after === "string" && hardToSee(before, after);
  if (hidden) return hidden;
  if (after === first) return `this one has ${first} as text, in quotes`;
  if (before === second) return `the first had ${second} as text, in quotes`;
  return Math.max(first.length, second.length) <= QUOTED_CHARS ? `${first} then, ${second} now` : undefined;
}

/** Names the differences that quoting both values would not make plain. */
function hardToSee(before: string, after: string): string | undefined {
  for (const [which, verb, long, short] of [
    ["this one", "s", after, before],
    ["the first", "ed", before, after],
  ] as const) {
    if (long.trimEnd() === short) return `${which} end${verb} in ${spaceName(long.slice(short.length))}`;
    if (long.trimStart() === short) return `${which} start${verb} with ${spaceName(long.slice(0, 1))}`;
  }
  const sameBy = (simplify: (text: string) => string) => simplify(before) === simplify(after);
  if (sameBy((text) => text.replace(/\s/g, ""))) return "only the white space differs";
  if (sameBy((text) => text.replace(/\p{Cf}/gu, ""))) return "they differ by an invisible character";
  if (sameBy((text) => text.normalize())) return "the same letters, in another Unicode form";
  if (sameBy((text) => text.toLowerCase())) return "only the letter case differs";
  return undefined;
}

function spaceName(space: string): string {
  if (/[\r\n]/.test(space)) return "a line break";
  if (space.includes("\t")) return "a tab";
  if (space.includes("\u00a0")) return "a no-break space";
  return space.length > 1 ? `${space.length} spaces` : "a space";
}
