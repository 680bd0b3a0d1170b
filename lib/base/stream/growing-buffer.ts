const KEPT_CAPACITY = 16 * 1024;
const NOTHING = Buffer.alloc(0);

/** Bytes gathered from many chunks. They are copied, since a list of one-byte chunks would weigh a hundred times more. */
export class GrowingBuffer {
  #bytes = NOTHING;
  /** May be lowered, to drop the end. */
  length = 0;

  append(chunk: Buffer, start = 0, end = chunk.length): void {
    this.#makeRoom(end - start);
    this.length += chunk.copy(this.#bytes, this.length, start, end);
  }

  push(byte: number): void {
    this.#makeRoom(1);
    this.#bytes[this.length++] = byte;
  }

  /** Empties the buffer. The result is valid only until more is added. */
  take(): Buffer {
    const taken = this.#bytes.subarray(0, this.length);
    if (this.#bytes.length > KEPT_CAPACITY) this.#bytes = NOTHING;
    this.length = 0;
    return taken;
  }

  #makeRoom(extra: number): void {
    if (this.length + extra <= this.#bytes.length) return;
    const larger = Buffer.allocUnsafe(Math.max(this.length + extra, this.#bytes.length * 2, 512));
    this.#bytes.copy(larger, 0, 0, this.length);
    this.#bytes = larger;
  }
}
