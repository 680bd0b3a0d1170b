import type { Hash } from "node:crypto";
import { KIB } from "../util/units.ts";
import { canonicalNumber } from "./canonical.ts";
import { type JsonOutline, OPEN_ARRAY, OPEN_OBJECT, QUOTE } from "./json-outline.ts";

const FLUSH_CHARS = 64 * KIB;
/** A literal, or a number that JavaScript would write in the same way. */
const AS_WRITTEN = /^(?:[tfn]|0$|-?[1-9]\d{0,14}$)/;
/** A name without these sorts by its bytes as it would by its characters. */
const ENCODED = /[\\\x80-\xff]/;

const isContainer = (char: number) => char === OPEN_ARRAY || char === OPEN_OBJECT;
const parseString = (latin1: string): string => JSON.parse(Buffer.from(latin1, "latin1").toString());
const writeString = (text: string) => Buffer.from(JSON.stringify(text)).toString("latin1");

interface Member {
  /** What it is sorted by. */
  name: string;
  /** With its quotes. */
  written: string;
  /** Where its value begins, and that value's number if it is a container. */
  at: number;
  container: number;
}

/**
 * Feeds a hash the very tokens that `canonical` would make of a JSON text's value, each after a comma, straight from
 * the text. Stored fingerprints depend on the two agreeing.
 */
export function hashJson(outline: JsonOutline, hash: Hash): void {
  const { text } = outline;
  let pending = "";

  function write(tokens: string): void {
    pending += tokens;
    if (pending.length < FLUSH_CHARS) return;
    hash.update(pending, "latin1");
    pending = "";
  }

  /** Returns the place just past the value. */
  function writeValue(at: number, container: number): number {
    const char = text.charCodeAt(at);
    if (isContainer(char)) {
      if (char === OPEN_ARRAY) writeArray(at, container);
      else writeObject(at, container);
      return outline.endOf(container);
    }
    const end = outline.endOfScalar(at);
    const written = text.slice(at, end);
    if (char === QUOTE) write(`,${written.includes("\\") ? writeString(parseString(written)) : written}`);
    else write(`,${AS_WRITTEN.test(written) ? written : canonicalNumber(written)}`);
    return end;
  }

  /** The start of whatever follows the bracket, comma or colon that is next. */
  const pastMark = (at: number) => outline.skipSpace(outline.skipSpace(at) + 1);

  function writeArray(from: number, container: number): void {
    const size = outline.sizeOf(container);
    write(`,[${size}]`);
    for (let i = 0, at = from, next = container + 1; i < size; i++) {
      const start = pastMark(at);
      at = writeValue(start, next);
      if (isContainer(text.charCodeAt(start))) next = outline.after(next);
    }
  }

  function writeObject(from: number, container: number): void {
    const members = sorted(membersOf(from, container));
    write(",[");
    for (let i = 0; i < members.length; i++) write((i > 0 ? "," : "") + (members[i] as Member).written);
    write("]");
    for (const member of members) writeValue(member.at, member.container);
  }

  function membersOf(from: number, container: number): Member[] {
    const members: Member[] = [];
    for (let i = outline.sizeOf(container), at = from, next = container + 1; i > 0; i--) {
      const start = pastMark(at);
      const end = outline.endOfScalar(start);
      const written = text.slice(start, end);
      const encoded = ENCODED.test(written);
      const name = encoded ? parseString(written) : written.slice(1, -1);
      at = pastMark(end);
      members.push({ name, written: encoded ? writeString(name) : written, at, container: next });
      if (isContainer(text.charCodeAt(at))) {
        at = outline.endOf(next);
        next = outline.after(next);
      } else at = outline.endOfScalar(at);
    }
    return members;
  }

  writeValue(outline.start, 0);
  hash.update(pending, "latin1");
}

/** By name. Of members with the same name only the last counts, as in `JSON.parse`. */
function sorted(members: Member[]): Member[] {
  if (members.length < 2) return members;
  members.sort((a, b) => (a.name < b.name ? -1 : a.name > b.name ? 1 : 0));
  return members.filter((member, i) => member.name !== members[i + 1]?.name);
}
