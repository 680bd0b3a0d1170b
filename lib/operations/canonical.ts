import { randomUUID } from "node:crypto";
import { endOfString } from "../http/json-text.ts";

export const MAX_JSON_DEPTH = 200;

/** A JSON number that JavaScript would round. It stands in only where values are compared or shown. */
export class LongNumber {
  readonly digits: string;

  constructor(digits: string) {
    this.digits = digits;
  }

  toJSON(): string {
    return this.digits;
  }
}

export interface ParsedJson {
  value: unknown;
  /** The same with each LongNumber in place; `value` itself if there is none. */
  exact: unknown;
}

/** Throws a SyntaxError that names the fault. */
export function parseJson(text: string, maxDepth = MAX_JSON_DEPTH): ParsedJson {
  const longNumbers = scan(text, maxDepth);
  const value: unknown = JSON.parse(text);
  if (longNumbers.length === 0) return { value, exact: value };

  // Node 20 gives a reviver no source text, so each long number goes through as a string with an unguessable tag.
  const tag = randomUUID();
  const pieces: string[] = [];
  let from = 0;
  for (const [start, end] of longNumbers) {
    pieces.push(text.slice(from, start), `"${tag}${text.slice(start, end)}"`);
    from = end;
  }
  const exact: unknown = JSON.parse(pieces.join("") + text.slice(from), (_, item) =>
    typeof item === "string" && item.startsWith(tag) ? new LongNumber(item.slice(tag.length)) : item,
  );
  return { value, exact };
}

const NUMBER = /-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/y;

/** Refuses deep nesting before anything is built, and finds the numbers that a double cannot hold. */
function scan(text: string, maxDepth: number): [start: number, end: number][] {
  const longNumbers: [number, number][] = [];
  let depth = 0;
  for (let i = 0; i < text.length; i++) {
    const char = text[i] as string;
    if (char === '"') i = endOfString(text, i) - 1;
    else if (char === "]" || char === "}") depth--;
    else if (char === "[" || char === "{") {
      if (++depth > maxDepth) throw new SyntaxError(`It is nested deeper than the limit of ${maxDepth} levels`);
    } else if (char === "-" || (char >= "0" && char <= "9")) {
      NUMBER.lastIndex = i;
      const digits = NUMBER.exec(text)?.[0] ?? char;
      if (!fitsDouble(digits)) longNumbers.push([i, i + digits.length]);
      i += digits.length - 1;
    }
  }
  return longNumbers;
}

function fitsDouble(digits: string): boolean {
  if (digits.length < 16 && !/e/i.test(digits)) return true;
  const number = Number(digits);
  return Number.isFinite(number) && (`${number}` === digits || normalNumber(`${number}`) === normalNumber(digits));
}

/** One spelling for each decimal value: `1.50e3` and `1500` are both `15e2`. */
function normalNumber(digits: string): string {
  const [, sign, whole, fraction = "", exponent = "0"] = /^(-?)(\d+)(?:\.(\d+))?(?:e(.+))?$/i.exec(digits) ?? [];
  const all = (whole + fraction).replace(/^0+/, "");
  let end = all.length;
  while (all[end - 1] === "0") end--;
  if (end === 0) return "0";
  // An exponent beyond a double's own integers is compared as written.
  if (exponent.length > 15) return digits;
  return `${sign}${all.slice(0, end)}e${Number(exponent) - fraction.length + all.length - end}`;
}

/** Text that is equal exactly when two JSON values are: member order and spelling don't count, array order does. */
export function canonical(value: unknown): string {
  if (typeof value !== "object" || value === null) {
    return typeof value === "bigint" ? `${value}` : (JSON.stringify(value) ?? "null");
  }
  if (Array.isArray(value)) return `[${value.map(canonical).join()}]`;
  if (value instanceof LongNumber) return `#${normalNumber(value.digits)}`;
  // A schema or a route's own `fingerprint` may give these.
  if (value instanceof Map || value instanceof Set) return canonical([...value]);
  if ("toJSON" in value && typeof value.toJSON === "function") return canonical(value.toJSON());

  let text = "{";
  for (const name of Object.keys(value).sort()) {
    const member = (value as Record<string, unknown>)[name];
    if (member !== undefined) text += `${JSON.stringify(name)}:${canonical(member)},`;
  }
  return `${text}}`;
}
