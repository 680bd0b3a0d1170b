import type { Hash } from "node:crypto";
import { canonicalNumber } from "./canonical.ts";
import { type JsonOutline, OPEN_ARRAY, OPEN_OBJECT, QUOTE } from "./json-outline.ts";
import { TokenWriter } from "./token-writer.ts";

/** A literal, or the start of a number that JavaScript would write in the same way if it has under 16 characters. */
const AS_WRITTEN = /true|false|null|-?[1-9]\d*(?:\.\d*[1-9])?|-?0\.0{0,5}[1-9](?:\d*[1-9])?|0/y;
/** A name without these sorts by its bytes as it would by its characters. */
const ENCODED = /[\\\x80-\xff]/;
const KNOWN_SHAPES = 256;

const isContainer = (char: number | undefined) => char === OPEN_ARRAY || char === OPEN_OBJECT;
const parseString = (latin1: string): string => JSON.parse(Buffer.from(latin1, "latin1").toString());
const stringify = (value: string | string[]) => Buffer.from(JSON.stringify(value)).toString("latin1");

/** The names of an object's members, as they were written, and what they come to. */
interface Shape {
  written: string[];
  /** The sorted names, as a token. */
  token: string;
  /** The members that count, by name. */
  order: number[];
}

function shapeOf(written: string[]): Shape {
  const names = written.map((name) => (ENCODED.test(name) ? parseString(name) : name.slice(1, -1)));
  const nameOf = (member = -1) => names[member] as string;
  const sorted = names.map((_, i) => i).sort((a, b) => (nameOf(a) < nameOf(b) ? -1 : nameOf(a) > nameOf(b) ? 1 : 0));
  // Of members with the same name only the last counts, as in `JSON.parse`.
  const order = sorted.filter((member, i) => nameOf(member) !== nameOf(sorted[i + 1]));
  return { written, order, token: stringify(order.map((member) => nameOf(member))) };
}

/**
 * Feeds a hash the very tokens that `canonical` would make of a JSON text's value, each after a comma, straight from
 * the text. Stored fingerprints depend on the two agreeing.
 */
export function hashJson(outline: JsonOutline, hash: Hash): void {
  const { bytes, text } = outline;
  const out = new TokenWriter(hash);
  /** The objects of a large body mostly have the same few shapes, and sorting is most of the work. */
  const shapes = new Array<Shape | undefined>(KNOWN_SHAPES);
  /** For each member of the objects that are open: where its value starts and ends, and its number as a container. */
  const members: number[] = [];
  let top = 0;

  const endOf = (at: number, container: number) =>
    isContainer(bytes[at]) ? outline.endOf(container) : outline.endOfScalar(at);
  const after = (at: number, container: number) => (isContainer(bytes[at]) ? outline.after(container) : container);
  /** The start of whatever follows the bracket, comma or colon that is next. */
  const pastMark = (at: number) => outline.skipSpace(outline.skipSpace(at) + 1);

  function writeValue(at: number, end: number, container: number): void {
    const char = bytes[at];
    if (char === OPEN_ARRAY) writeArray(at, container);
    else if (char === OPEN_OBJECT) writeObject(at, container);
    else if (char === QUOTE ? !hasEscape(at, end) : isAsWritten(at, end)) out.copy(bytes, at, end);
    else if (char === QUOTE) out.write(stringify(parseString(text.slice(at, end))));
    else out.write(canonicalNumber(text.slice(at, end)));
  }

  function hasEscape(start: number, end: number): boolean {
    for (let at = start; at < end; at++) if (bytes[at] === 0x5c) return true;
    return false;
  }

  function hasAt(start: number, name: string): boolean {
    for (let i = 0; i < name.length; i++) if (bytes[start + i] !== name.charCodeAt(i)) return false;
    return true;
  }

  function isAsWritten(at: number, end: number): boolean {
    AS_WRITTEN.lastIndex = at;
    return end - at <= 15 && AS_WRITTEN.test(text) && AS_WRITTEN.lastIndex === end;
  }

  function writeArray(from: number, container: number): void {
    const size = outline.sizeOf(container);
    out.write(`[${size}]`);
    for (let i = 0, end = from, next = container + 1; i < size; i++) {
      const at = pastMark(end);
      end = endOf(at, next);
      writeValue(at, end, next);
      next = after(at, next);
    }
  }

  function writeObject(from: number, container: number): void {
    const size = outline.sizeOf(container);
    const slot = (size * 31 + (bytes[pastMark(from) + 1] ?? 0)) % KNOWN_SHAPES;
    const known = shapes[slot]?.written.length === size ? shapes[slot] : undefined;
    /** Null for as long as the names are those of the known shape. */
    let written: string[] | null = known ? null : [];
    const base = top;
    for (let i = 0, end = from, next = container + 1; i < size; i++) {
      const start = pastMark(end);
      const expected = known?.written[i] as string;
      if (!written && !hasAt(start, expected)) written = known?.written.slice(0, i) ?? [];
      const nameEnd = written ? outline.endOfScalar(start) : start + expected.length;
      written?.push(text.slice(start, nameEnd));
      const at = pastMark(nameEnd);
      end = endOf(at, next);
      members[top++] = at;
      members[top++] = end;
      members[top++] = next;
      next = after(at, next);
    }

    const shape = written ? shapeOf(written) : (known as Shape);
    shapes[slot] = shape;
    out.write(shape.token);
    for (const member of shape.order) {
      const row = base + member * 3;
      writeValue(members[row] as number, members[row + 1] as number, members[row + 2] as number);
    }
    top = base;
  }

  writeValue(outline.start, endOf(outline.start, 0), 0);
  out.flush();
}
