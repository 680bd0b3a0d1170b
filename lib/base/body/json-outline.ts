import { isUtf8 } from "node:buffer";
import { LimitError, MAX_JSON_DEPTH } from "./canonical.ts";

export const QUOTE = 0x22;
export const OPEN_ARRAY = 0x5b;
export const OPEN_OBJECT = 0x7b;
const BACKSLASH = 0x5c;
const COMMA = 0x2c;
const COLON = 0x3a;

const ESCAPE = /\\(?:["\\/bfnrt]|u[\da-fA-F]{4})/y;
const SCALAR = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null/y;

/** How many numbers describe one container. */
const WIDTH = 3;

/**
 * Checks a JSON text, counts its values and notes where its arrays and objects end, without building any of them. A
 * tree of `[{},{},…]` takes twenty times the memory of its text. Containers are numbered from 0 as they open.
 */
export class JsonOutline {
  readonly bytes: Buffer;
  /** A character for each byte. JSON's structure is all ASCII, so the bytes of its strings need no decoding. */
  readonly text: string;
  /** Where the value begins. */
  readonly start: number;
  values = 0;
  #containers = 0;
  #table = new Int32Array(256 * WIDTH);

  /** Throws a SyntaxError that names the fault. */
  static of(bytes: Buffer): JsonOutline {
    if (!isUtf8(bytes)) throw new SyntaxError("It is not UTF-8");
    return new JsonOutline(bytes);
  }

  private constructor(bytes: Buffer) {
    const latin1 = bytes.toString("latin1");
    this.bytes = bytes;
    this.text = latin1;
    this.start = this.skipSpace(latin1.startsWith("\xef\xbb\xbf") ? 3 : 0);
    const end = this.skipSpace(this.#readValue(this.start, 1));
    if (end < latin1.length) throw this.#unexpected(end);
  }

  /** How many items or members it has. */
  sizeOf(container: number): number {
    return this.#table[container * WIDTH] as number;
  }

  /** The place just past its closing bracket. */
  endOf(container: number): number {
    return this.#table[container * WIDTH + 1] as number;
  }

  /** The number of the first container that opens after it has closed. */
  after(container: number): number {
    return this.#table[container * WIDTH + 2] as number;
  }

  skipSpace(from: number): number {
    let at = from;
    for (let char = this.bytes[at]; char === 32 || char === 10 || char === 13 || char === 9; ) {
      char = this.bytes[++at];
    }
    return at;
  }

  /** The place just past the string, number or literal that begins at `from`. */
  endOfScalar(from: number): number {
    const { bytes } = this;
    if (bytes[from] !== QUOTE) return this.#match(SCALAR, from);
    for (let at = from + 1; ; ) {
      const char = bytes[at] ?? 0;
      if (char === QUOTE) return at + 1;
      if (char === BACKSLASH) at = this.#match(ESCAPE, at);
      else if (char >= 0x20) at++;
      else throw this.#unexpected(at);
    }
  }

  #readValue(from: number, depth: number): number {
    this.values++;
    const opening = this.bytes[from];
    if (opening !== OPEN_ARRAY && opening !== OPEN_OBJECT) return this.endOfScalar(from);
    if (depth > MAX_JSON_DEPTH) throw new LimitError(`It is nested deeper than the limit of ${MAX_JSON_DEPTH} levels`);

    const row = this.#newRow();
    // In ASCII, each closing bracket comes two after its opening one.
    const closing = opening + 2;
    let size = 0;
    let at = this.skipSpace(from + 1);
    for (; this.bytes[at] !== closing; size++) {
      if (size > 0) at = this.#skip(COMMA, at);
      if (opening === OPEN_OBJECT) {
        if (this.bytes[at] !== QUOTE) throw this.#unexpected(at);
        at = this.#skip(COLON, this.skipSpace(this.endOfScalar(at)));
      }
      at = this.skipSpace(this.#readValue(at, depth + 1));
    }
    this.#table[row] = size;
    this.#table[row + 1] = at + 1;
    this.#table[row + 2] = this.#containers;
    return at + 1;
  }

  #newRow(): number {
    const row = this.#containers++ * WIDTH;
    if (row === this.#table.length) {
      const full = this.#table;
      // Room for the most that the text could hold. The system gives memory only to the part that is written.
      this.#table = new Int32Array((Math.ceil(this.text.length / 2) + MAX_JSON_DEPTH) * WIDTH);
      this.#table.set(full);
    }
    return row;
  }

  #skip(char: number, at: number): number {
    if (this.bytes[at] !== char) throw this.#unexpected(at);
    return this.skipSpace(at + 1);
  }

  #match(pattern: RegExp, at: number): number {
    pattern.lastIndex = at;
    if (!pattern.test(this.text)) throw this.#unexpected(at);
    return pattern.lastIndex;
  }

  #unexpected(at: number): SyntaxError {
    return new SyntaxError(at < this.text.length ? `Unexpected character at position ${at}` : "It ends too early");
  }
}
