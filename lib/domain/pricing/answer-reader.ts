import { type HeaderMap, isJsonType, mediaType } from "../../base/http/message.ts";
import type { Reading } from "../../base/meter/reading.ts";
import { EventFilter } from "../../base/stream/event-filter.ts";
import { EventScanner, type StreamFormat } from "../../base/stream/events.ts";
import { asBuffer, EMPTY, utf8 } from "../../base/util/bytes.ts";

/** Undefined for a body that holds no JSON, such as audio. */
export function formatOf(headers: Partial<HeaderMap>): StreamFormat | undefined {
  const type = mediaType(headers);
  if (type === "text/event-stream") return "events";
  if (/^application\/(x-)?(ndjson|jsonl(ines)?)$/.test(type)) return "lines";
  return isJsonType(type) || type === "text/plain" || type === "" ? "value" : undefined;
}

interface Listeners {
  /** Gets each JSON value. Without it, only comments are looked for. */
  reading: Reading | undefined;
  /** Whether a value's event is to be kept from the caller. */
  isExtra: ((value: unknown) => boolean) | undefined;
  onComment(text: string): void;
}

/** Reads an answer's body on its way to the caller. */
export class AnswerReader {
  readonly format: StreamFormat;
  readonly #reading: Reading | undefined;
  readonly #scanner: EventScanner;
  readonly #filter: EventFilter | undefined;

  constructor(format: StreamFormat, { reading, isExtra, onComment }: Listeners) {
    const filter = isExtra && format === "events" ? new EventFilter() : undefined;
    let unwanted = false;
    this.format = format;
    this.#reading = reading;
    this.#filter = filter;
    this.#scanner = new EventScanner(format, {
      onComment,
      onData:
        reading &&
        ((data, abridged) => {
          const value = reading.read(data, abridged);
          unwanted = isExtra?.(value) ?? false;
        }),
      onEventEnd(offset) {
        filter?.endEvent(offset, unwanted);
        unwanted = false;
      },
    });
  }

  pass(chunk: Uint8Array): Uint8Array {
    const bytes = asBuffer(chunk);
    this.#filter?.begin(bytes);
    this.#scanner.feed(bytes);
    return this.#filter?.finish() ?? chunk;
  }

  /** The last bytes for the caller. */
  end(): Uint8Array {
    this.#scanner.end();
    return this.#filter?.rest() ?? EMPTY;
  }

  passWhole(body: Uint8Array): Uint8Array {
    if (this.format !== "value") return Buffer.concat([this.pass(body), this.end()]);
    // It is in memory already, so it is read whole however large it is.
    const text = utf8(body).trim();
    if (text) this.#reading?.read(text);
    return body;
  }
}
