import { isAscii } from "node:buffer";
import { EventData } from "./event-data.ts";

/** Server-sent events; a JSON value on each line; or one JSON value in all. */
export type StreamFormat = "events" | "lines" | "value";

export interface StreamListener {
  /** `abridged`: it was too large, so its long strings and arrays are null. Without this, data is not gathered at all. */
  onData?(data: string, abridged: boolean): void;
  /** A line that starts with a colon, less the colon. */
  onComment?(text: string): void;
  /** Each server-sent event, or stray blank line, ends just before this offset of the chunk being fed. */
  onEventEnd?(offset: number): void;
}

/** Of a line that is not data, only this much is kept. */
const MAX_HEAD_CHARS = 1024;
const DATA = "data:";
const BOM = "\xef\xbb\xbf";
const LINE_FEED = Buffer.from("\n");

/** Finds a stream's events, however its bytes are split, in bounded memory. It never changes or holds the stream. */
export class EventScanner {
  readonly #format: StreamFormat;
  readonly #listener: StreamListener;
  readonly #data = new EventData();
  /** The start of a line that is not known to be data. */
  #head = "";
  #inData: boolean;
  #firstLine = true;
  /** The last chunk ended with a CR, so an LF that follows belongs to the same line end. */
  #afterCr = false;
  /** The chunk being split reads the same as Latin-1, and need not be decoded again. */
  #isAscii = false;

  constructor(format: StreamFormat, listener: StreamListener) {
    this.#format = format;
    this.#listener = listener;
    this.#inData = format !== "events";
  }

  feed(chunk: Buffer): void {
    if (this.#format === "value") this.#take(chunk, "", 0, chunk.length, false);
    else if (chunk.length > 0) this.#splitLines(chunk);
  }

  /** Reads a last event that lacks its line ends, as lenient clients do. */
  end(): void {
    if (this.#head) this.#endLine(0);
    this.#dispatch();
  }

  #splitLines(chunk: Buffer): void {
    // As Latin-1, an index in the text is an offset in the bytes. Searching text is much faster than searching a Buffer.
    const text = chunk.toString("latin1");
    this.#isAscii = this.#listener.onData !== undefined && isAscii(chunk);
    let start = this.#afterCr && text[0] === "\n" ? 1 : 0;
    this.#afterCr = text.endsWith("\r");
    let cr = text.indexOf("\r");
    let lf = text.indexOf("\n", start);
    while (start < text.length) {
      if (cr >= 0 && cr < start) cr = text.indexOf("\r", start);
      if (lf >= 0 && lf < start) lf = text.indexOf("\n", start);
      const end = cr >= 0 && (lf < 0 || cr < lf) ? cr : lf;
      this.#take(chunk, text, start, end < 0 ? text.length : end, end >= 0);
      if (end < 0) return;
      start = end === cr && lf === cr + 1 ? end + 2 : end + 1;
      if (this.#format === "lines") this.#dispatch();
      else this.#endLine(start);
    }
  }

  /** Takes a line, or the part of one that a chunk has. */
  #take(chunk: Buffer, text: string, start: number, end: number, endsLine: boolean): void {
    let dataStart = start;
    if (!this.#inData) {
      const seen = this.#head.length;
      const head = this.#head + text.slice(start, Math.min(end, start + MAX_HEAD_CHARS - seen));
      const skipped = this.#firstLine && head.startsWith(BOM) ? BOM.length : 0;
      this.#inData = head.startsWith(DATA, skipped);
      this.#head = this.#inData ? "" : head;
      if (!this.#inData) return;
      dataStart += skipped + DATA.length - seen;
      if (!this.#data.isEmpty) this.#data.append(LINE_FEED, 0, 1, false);
    }
    if (this.#listener.onData) this.#data.append(chunk, dataStart, end, endsLine, this.#isAscii ? text : null);
  }

  #endLine(next: number): void {
    const head = this.#firstLine ? this.#head.replace(BOM, "") : this.#head;
    if (head[0] === ":") this.#listener.onComment?.(head.slice(1));
    else if (head === "" && !this.#inData) {
      this.#dispatch();
      this.#listener.onEventEnd?.(next);
    }
    this.#head = "";
    this.#inData = this.#firstLine = false;
  }

  #dispatch(): void {
    if (this.#data.isEmpty) return;
    const abridged = this.#data.isAbridged;
    // This also takes off a byte order mark, and the space after the colon.
    const data = this.#data.take().trim();
    if (data) this.#listener.onData?.(data, abridged);
  }
}
