import { randomUUID } from "node:crypto";
import { endOfString } from "../http/json-text.ts";

export const MAX_JSON_DEPTH = 200;

/** A body that may be well formed, but is more than we take. */
export class LimitError extends SyntaxError {}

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

const isDigit = (char = "") => char >= "0" && char <= "9";

/** Refuses deep nesting before anything is built, and finds the numbers that a double cannot hold. */
function scan(text: string, maxDepth: number): [start: number, end: number][] {
  const longNumbers: [number, number][] = [];
  let depth = 0;
  for (let i = 0; i < text.length; i++) {
    const char = text[i] as string;
    if (char === '"') i = endOfString(text, i) - 1;
    else if (char === "]" || char === "}") depth--;
    else if (char === "[" || char === "{") {
      if (++depth > maxDepth) throw new LimitError(`It is nested deeper than the limit of ${maxDepth} levels`);
    } else if (char === "-" || isDigit(char)) {
      const start = i;
      while (isDigit(text[i + 1]) || text[i + 1] === ".") i++;
      // Nearly every number is short and has no exponent, and so surely fits.
      if (i - start < 15 && text[i + 1] !== "e" && text[i + 1] !== "E") continue;
      NUMBER.lastIndex = start;
      const digits = NUMBER.exec(text)?.[0] ?? "0";
      if (!fitsDouble(digits)) longNumbers.push([start, start + digits.length]);
      i = Math.max(i, start + digits.length - 1);
    }
  }
  return longNumbers;
}

/** The token that `canonical` makes of a number that was written so. */
export function canonicalNumber(digits: string): string {
  const surelyFits = digits.length <= 15 && !/e/i.test(digits);
  return surelyFits || fitsDouble(digits) ? `${Number(digits)}` : `[["${normalNumber(digits)}"]]`;
}

function fitsDouble(digits: string): boolean {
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
  const tokens: unknown[] = [];
  flatten(value, tokens);
  return JSON.stringify(tokens);
}

const VALUES_PER_PIECE = 500;
/** A string counts as one more value for each so many characters. */
const CHARS_PER_VALUE = 128;
/** Far deeper than any body. */
const CIRCULAR_DEPTH = 10_000;

/** The same text less its brackets, in pieces that are each quick to make, and that belong together with commas. */
export function* canonicalPieces(value: unknown): Generator<string> {
  const tokens: unknown[] = [];
  const piece = () => JSON.stringify(tokens.splice(0)).slice(1, -1);
  /** What is left of each open container, last first. */
  const open = [[value]];
  let work = 0;
  for (let left = open.at(-1); left; left = open.at(-1)) {
    if (left.length === 0) {
      open.pop();
      continue;
    }
    const next = left.pop();
    const inside: unknown[] = [];
    flatten(next, tokens, (item) => inside.push(item));
    if (inside.length > 0 && open.push(inside.reverse()) > CIRCULAR_DEPTH)
      throw new TypeError("A value contains itself");
    work += 1 + (typeof next === "string" ? next.length / CHARS_PER_VALUE : inside.length);
    if (work < VALUES_PER_PIECE || tokens.length === 0) continue;
    yield piece();
    work = 0;
  }
  if (tokens.length > 0) yield piece();
}

type Visit = (value: unknown, tokens: unknown[]) => void;

/**
 * A flat list, which one native call can write. Primitives stand for themselves, so a nested array is free to be a
 * header: an array's length, an object's sorted names, or a long number's digits. `visit` gets what is inside the value.
 */
function flatten(value: unknown, tokens: unknown[], visit: Visit = flatten): void {
  if (typeof value !== "object" || value === null) {
    tokens.push(typeof value === "bigint" ? [[`${value}`]] : value);
  } else if (Array.isArray(value)) {
    tokens.push([value.length]);
    for (const item of value) visit(item, tokens);
  } else if (Object.getPrototypeOf(value) === Object.prototype || !flattenInstance(value, tokens, visit)) {
    const members = value as Record<string, unknown>;
    const names = sortedNames(members);
    tokens.push(names);
    for (const name of names) visit(members[name], tokens);
  }
}

/** `sort` takes a kilobyte of scratch space, which for most objects costs more than sorting their names by hand. */
function sortedNames(members: Record<string, unknown>): string[] {
  const names = Object.keys(members).filter((name) => members[name] !== undefined);
  if (names.length > 16) return names.sort();
  for (let i = 1; i < names.length; i++) {
    const name = names[i] as string;
    let place = i;
    for (; place > 0 && (names[place - 1] as string) > name; place--) names[place] = names[place - 1] as string;
    names[place] = name;
  }
  return names;
}

/** All but the first can come only from a schema, or from a route's own `fingerprint`. */
function flattenInstance(value: object, tokens: unknown[], visit: Visit): boolean {
  if (value instanceof LongNumber) tokens.push([[normalNumber(value.digits)]]);
  else if (value instanceof Map || value instanceof Set) visit([...value], tokens);
  else if ("toJSON" in value && typeof value.toJSON === "function") visit(value.toJSON(), tokens);
  else return false;
  return true;
}
