import { KIB, MIB } from "../util/units.ts";
import { GrowingBuffer } from "./growing-buffer.ts";

const MAX_MEMBER_BYTES = 16 * KIB;
const MAX_KEPT_BYTES = MIB;

const [QUOTE, BACKSLASH, OPEN_ARRAY, CLOSE_ARRAY] = Buffer.from('"\\[]');
const NULL = Buffer.from("null");

/**
 * Copies JSON that is too large to keep, with `null` in place of each long string and each long array. What is left is
 * the objects and their small members, which is where a count of tokens or pages is.
 */
export class AbridgedJson {
  readonly #copy = new GrowingBuffer();
  #inString = false;
  #escaped = false;
  #openArrays = 0;
  /** Where in the copy the outermost open string or array starts. */
  #memberStart = 0;
  #skipping = false;

  append(chunk: Buffer, start = 0, end = chunk.length): void {
    const copy = this.#copy;
    for (let i = start; i < end && copy.length <= MAX_KEPT_BYTES; i++) {
      const byte = chunk[i] as number;
      if (!this.#inMember) this.#memberStart = copy.length;
      this.#follow(byte);
      if (this.#skipping) this.#skipping = this.#inMember;
      else if (copy.length - this.#memberStart < MAX_MEMBER_BYTES) copy.push(byte);
      else {
        copy.length = this.#memberStart;
        copy.append(NULL);
        this.#skipping = this.#inMember;
      }
    }
  }

  /** If even that was too large, this is only its beginning, and so is no JSON. */
  text(): string {
    return this.#copy.take().toString();
  }

  get #inMember(): boolean {
    return this.#inString || this.#openArrays > 0;
  }

  #follow(byte: number): void {
    if (this.#escaped) this.#escaped = false;
    else if (byte === QUOTE) this.#inString = !this.#inString;
    else if (this.#inString) this.#escaped = byte === BACKSLASH;
    else if (byte === OPEN_ARRAY) this.#openArrays++;
    else if (byte === CLOSE_ARRAY) this.#openArrays--;
  }
}
