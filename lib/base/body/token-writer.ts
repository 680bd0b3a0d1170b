import type { Hash } from "node:crypto";
import { KIB } from "../util/units.ts";

/** Gathers short pieces of text for a hash, which is slow to be given them one by one. */
export class TokenWriter {
  readonly #hash: Hash;
  readonly #buffer = Buffer.allocUnsafe(16 * KIB);
  #length = 0;

  constructor(hash: Hash) {
    this.#hash = hash;
  }

  /** A comma, and then the text, which is ASCII. */
  write(text: string): void {
    if (!this.#begin(text.length)) return void this.#hash.update(text, "latin1");
    for (let i = 0; i < text.length; i++) this.#buffer[this.#length + i] = text.charCodeAt(i);
    this.#length += text.length;
  }

  /** A comma, and then a part of the bytes. */
  copy(bytes: Buffer, start = 0, end = bytes.length): void {
    if (!this.#begin(end - start)) return void this.#hash.update(bytes.subarray(start, end));
    const buffer = this.#buffer;
    let length = this.#length;
    for (let at = start; at < end; at++) buffer[length++] = bytes[at] as number;
    this.#length = length;
  }

  /** False if what follows is too long to gather, and is to go straight to the hash. */
  #begin(size: number): boolean {
    this.#buffer[this.#length++] = 0x2c;
    if (this.#length + size >= this.#buffer.length) this.flush();
    return size < this.#buffer.length;
  }

  flush(): void {
    this.#hash.update(this.#buffer.subarray(0, this.#length));
    this.#length = 0;
  }
}
