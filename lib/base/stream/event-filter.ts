import { KIB } from "../util/units.ts";
import { GrowingBuffer } from "./growing-buffer.ts";

/** A longer event is passed on as it arrives, and so cannot be dropped. */
const MAX_HELD_BYTES = 16 * KIB;
const [COLON, CR, LF] = Buffer.from(":\r\n");

/**
 * Takes whole server-sent events out of a stream, and leaves every other byte as it is. The start of an event waits
 * for its end, which delays nothing: no client can act on an event before that.
 */
export class EventFilter {
  readonly #held = new GrowingBuffer();
  /** Part of the present event has been passed on already. */
  #passing = false;
  #chunk: Buffer = Buffer.alloc(0);
  /** The bytes of the chunk from `#kept` to `#eventStart` are to be passed on, after `#before`. */
  #kept = 0;
  #eventStart = 0;
  #before: Buffer[] = [];
  /** The last chunk ended an event with a CR, and an LF that follows goes the same way as that event. */
  #lastEnded: "passed" | "dropped" | null = null;

  begin(chunk: Buffer): void {
    const lineFeed = this.#lastEnded !== null && chunk[0] === LF ? 1 : 0;
    this.#chunk = chunk;
    this.#eventStart = lineFeed;
    this.#kept = this.#lastEnded === "dropped" ? lineFeed : 0;
    if (chunk.length > 0) this.#lastEnded = null;
  }

  endEvent(offset: number, unwanted: boolean): void {
    const drops = unwanted && !this.#passing;
    if (drops) {
      this.#held.length = 0;
      this.#before.push(this.#chunk.subarray(this.#kept, this.#eventStart));
      this.#kept = offset;
    } else this.#release();
    this.#eventStart = offset;
    this.#passing = false;
    if (offset === this.#chunk.length && this.#chunk[offset - 1] === CR) this.#lastEnded = drops ? "dropped" : "passed";
  }

  /** What to pass on, now that the chunk has been scanned. */
  finish(): Buffer {
    const chunk = this.#chunk;
    let end = this.#eventStart;
    if (end < chunk.length) {
      // A comment may be all that keeps an idle connection open.
      const isComment = this.#held.length === 0 && chunk[end] === COLON && chunk.indexOf("\nd", end) < 0;
      this.#passing ||= this.#held.length + chunk.length - end > MAX_HELD_BYTES || (isComment && chunk.at(-1) !== LF);
      if (this.#passing || isComment) {
        this.#release();
        end = chunk.length;
      } else this.#held.append(chunk, end);
    }
    const rest = this.#kept === 0 && end === chunk.length ? chunk : chunk.subarray(this.#kept, end);
    return this.#before.length === 0 ? rest : Buffer.concat([...this.#before.splice(0), rest]);
  }

  /** The start of an event that never ended. */
  rest(): Buffer {
    return this.#held.take();
  }

  #release(): void {
    if (this.#held.length > 0) this.#before.push(Buffer.from(this.#held.take()));
  }
}
