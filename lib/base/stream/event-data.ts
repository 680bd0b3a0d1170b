import { MIB } from "../util/units.ts";
import { AbridgedJson } from "./abridged-json.ts";
import { GrowingBuffer } from "./growing-buffer.ts";

const MAX_EVENT_BYTES = 4 * MIB;

/** The data of one event, gathered as it arrives. Past `MAX_EVENT_BYTES`, it is abridged. */
export class EventData {
  /** Nearly every event comes in one piece, which is decoded at once and never copied. */
  #text: string | null = null;
  readonly #pieces = new GrowingBuffer();
  #abridged: AbridgedJson | null = null;

  get isEmpty(): boolean {
    return this.#text === null && this.#pieces.length === 0 && this.#abridged === null;
  }

  get isAbridged(): boolean {
    return this.#abridged !== null;
  }

  /** `endsLine`: the piece doesn't stop in the middle of a character. `ascii`: the chunk as text, if it is all ASCII. */
  append(chunk: Buffer, start: number, end: number, endsLine: boolean, ascii: string | null = null): void {
    if (endsLine && this.isEmpty && end - start <= MAX_EVENT_BYTES) {
      this.#text = ascii?.slice(start, end) ?? chunk.toString("utf8", start, end);
      return;
    }
    if (this.#text !== null) this.#pieces.append(Buffer.from(this.#text));
    this.#text = null;
    if (!this.#abridged && this.#pieces.length + end - start > MAX_EVENT_BYTES) {
      this.#abridged = new AbridgedJson();
      this.#abridged.append(this.#pieces.take());
    }
    (this.#abridged ?? this.#pieces).append(chunk, start, end);
  }

  /** Also makes way for the next event. */
  take(): string {
    const text = this.#text ?? this.#abridged?.text() ?? this.#pieces.take().toString();
    this.#text = this.#abridged = null;
    return text;
  }
}
