import { isUtf8 } from "node:buffer";
import { asBuffer } from "../util/bytes.ts";
import { LimitError, MAX_JSON_DEPTH } from "./canonical.ts";

export const QUOTE = 0x22;
const OPEN_ARRAY = 0x5b;
export const OPEN_OBJECT = 0x7b;
const BACKSLASH = 0x5c;
const COMMA = 0x2c;
const COLON = 0x3a;
const MINUS = 0x2d;
const PLUS = 0x2b;
const POINT = 0x2e;
const ZERO = 0x30;

const LITERALS = ["true", "false", "null"];
const isDigit = (char: number) => char >= ZERO && char <= ZERO + 9;
const isAmong = (chars: string, char: number) => chars.includes(String.fromCharCode(char));

/**
 * Checks a JSON text, counts its values and notes where each is, without building any of them. A tree of `[{},{},…]`
 * takes twenty times the memory of its text. Its _items_, which are its values and its members' names, are numbered
 * from 0 in the order in which they are written.
 */
export class JsonOutline {
  readonly bytes: Buffer;
  /** Where the value ends, before any space that follows it. */
  readonly end: number;
  values = 0;
  /** The most members that one object has. */
  widest = 0;
  #items = 0;
  /**
   * Two numbers an item. A scalar has its start and its end, which is negative unless it is written as `JSON.stringify`
   * would write it. A container has `~start`, and the item after its last.
   */
  #table = new Int32Array(512);

  /** Throws a SyntaxError that names the fault. */
  static of(bytes: Buffer): JsonOutline {
    if (!isUtf8(bytes)) throw new SyntaxError("It is not UTF-8");
    return new JsonOutline(bytes);
  }

  static ifValid(bytes: Uint8Array): JsonOutline | null {
    try {
      return JsonOutline.of(asBuffer(bytes));
    } catch {
      return null;
    }
  }

  private constructor(bytes: Buffer) {
    this.bytes = bytes;
    const start = this.#skipSpace(this.#has("\xef\xbb\xbf", 0) ? 3 : 0);
    this.end = this.#readValue(start, 1);
    const end = this.#skipSpace(this.end);
    if (end < bytes.length) throw this.#unexpected(end);
  }

  kindOf(item: number): "plain" | "scalar" | "array" | "object" {
    const first = this.#table[2 * item] as number;
    if (first < 0) return this.bytes[~first] === OPEN_OBJECT ? "object" : "array";
    return (this.#table[2 * item + 1] as number) > 0 ? "plain" : "scalar";
  }

  /** Where its bytes begin. */
  startOf(item: number): number {
    const first = this.#table[2 * item] as number;
    return first < 0 ? ~first : first;
  }

  /** Where a scalar's bytes end. */
  endOf(item: number): number {
    return Math.abs(this.#table[2 * item + 1] as number);
  }

  /** The next item that is not inside this one. */
  after(item: number): number {
    return (this.#table[2 * item] as number) < 0 ? this.endOf(item) : item + 1;
  }

  /** Like the other readers, it returns the place just past what it has read. */
  #readValue(from: number, depth: number): number {
    this.values++;
    const opening = this.#at(from);
    if (opening === QUOTE) return this.#readString(from);
    if (opening === MINUS || isDigit(opening)) return this.#readNumber(from);
    if (opening !== OPEN_ARRAY && opening !== OPEN_OBJECT) return this.#readLiteral(from);
    if (depth > MAX_JSON_DEPTH) throw new LimitError(`It is nested deeper than the limit of ${MAX_JSON_DEPTH} levels`);

    const item = this.#items;
    this.#add(~from, 0, true);
    // In ASCII, each closing bracket comes two after its opening one.
    const closing = opening + 2;
    let at = this.#skipSpace(from + 1);
    for (let members = 1; this.#at(at) !== closing; members++) {
      if (members > 1) at = this.#skip(COMMA, at);
      if (opening === OPEN_OBJECT) {
        if (members > this.widest) this.widest = members;
        if (this.#at(at) !== QUOTE) throw this.#unexpected(at);
        at = this.#skip(COLON, this.#skipSpace(this.#readString(at)));
      }
      at = this.#skipSpace(this.#readValue(at, depth + 1));
    }
    this.#table[2 * item + 1] = this.#items;
    return at + 1;
  }

  #readString(from: number): number {
    const { bytes } = this;
    let isPlain = true;
    let at = from + 1;
    while (at < bytes.length) {
      const char = bytes[at] as number;
      if (char === QUOTE) return this.#add(from, at + 1, isPlain);
      if (char < 0x20) break;
      if (char === BACKSLASH) {
        isPlain = false;
        at = this.#skipEscape(at);
      } else at++;
    }
    throw this.#unexpected(at);
  }

  #skipEscape(from: number): number {
    if (isAmong('"\\/bfnrt', this.#at(from + 1))) return from + 2;
    if (/^u[\da-fA-F]{4}/.test(this.bytes.toString("latin1", from + 1, from + 6))) return from + 6;
    throw this.#unexpected(from);
  }

  #readNumber(from: number): number {
    const whole = this.#at(from) === MINUS ? from + 1 : from;
    const isSmall = this.#at(whole) === ZERO;
    let at = isSmall ? whole + 1 : this.#skipDigits(whole);
    // JavaScript writes -0 as 0, drops a fraction's last zeros, and gives what is under a millionth an exponent.
    let isPlain = !isSmall || whole === from;
    if (this.#at(at) === POINT) {
      at = this.#skipDigits(at + 1);
      isPlain = this.#at(at - 1) !== ZERO && !(isSmall && this.#has("0.000000", whole));
    }
    if ((this.#at(at) | 0x20) !== 0x65) return this.#add(from, at, isPlain && at - from <= 15);
    const sign = this.#at(at + 1);
    return this.#add(from, this.#skipDigits(sign === PLUS || sign === MINUS ? at + 2 : at + 1), false);
  }

  #skipDigits(from: number): number {
    let at = from;
    while (isDigit(this.#at(at))) at++;
    if (at === from) throw this.#unexpected(at);
    return at;
  }

  #readLiteral(from: number): number {
    for (const literal of LITERALS) if (this.#has(literal, from)) return this.#add(from, from + literal.length, true);
    throw this.#unexpected(from);
  }

  #add(start: number, end: number, isPlain: boolean): number {
    const row = 2 * this.#items++;
    if (row === this.#table.length) this.#grow();
    this.#table[row] = start;
    this.#table[row + 1] = isPlain ? end : -end;
    return end;
  }

  #grow(): void {
    const full = this.#table;
    // An item takes two bytes of text, but for those that are still open.
    this.#table = new Int32Array(Math.min(8 * full.length, 2 * (Math.ceil(this.bytes.length / 2) + MAX_JSON_DEPTH)));
    this.#table.set(full);
  }

  /** 0 past the end. */
  #at(place: number): number {
    return place < this.bytes.length ? (this.bytes[place] as number) : 0;
  }

  #has(latin1: string, from: number): boolean {
    for (let i = 0; i < latin1.length; i++) if (this.#at(from + i) !== latin1.charCodeAt(i)) return false;
    return true;
  }

  #skipSpace(from: number): number {
    let at = from;
    for (let char = this.#at(at); char <= 32 && (char === 32 || char === 10 || char === 13 || char === 9); ) {
      char = this.#at(++at);
    }
    return at;
  }

  #skip(char: number, at: number): number {
    if (this.#at(at) !== char) throw this.#unexpected(at);
    return this.#skipSpace(at + 1);
  }

  #unexpected(at: number): SyntaxError {
    return new SyntaxError(at < this.bytes.length ? `Unexpected character at position ${at}` : "It ends too early");
  }
}
