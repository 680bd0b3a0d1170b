import type { Readable, Writable } from "node:stream";
import type { LoggedError, Outcome } from "../../../db/vocabulary.ts";

/** Names in lower case; values as Latin-1, a character to a byte, as Node gives and takes them. */
export type HeaderMap = Record<string, string | string[]>;

/** A request up to its body. */
export interface RequestHead {
  method: string;
  /** Path and query, as sent. */
  target: string;
  headers: Partial<HeaderMap>;
  /** The socket's peer, where there is a socket. */
  address: string | null;
  secure: boolean;
}

/** A request that is waiting for its answer, whether it came from `node:http` or through `fetch`. */
export interface Incoming extends RequestHead {
  body: Readable | null;
  hungUp(): boolean;
  /** The listener may also be called once the answer has been sent. */
  onHangUp?(listener: () => void): void;
  /** Each line of a header, where the transport keeps them apart. */
  headerLines?(name: string): string[] | undefined;
  /** No call has been made on its connection before. */
  isFirstOnConnection?: boolean;
  /** Tells the transport whose connection this is. */
  belongsTo?(owner: string): void;
  /**
   * Resolves once the transport no longer holds the answer's bytes, where it can tell. A client that has stopped reading
   * is disconnected, and sooner if `isInTheWay`.
   */
  delivered?(isInTheWay: () => boolean): Promise<unknown>;
}

/** A body that is still being made. It writes straight to the response, and ends or destroys it. */
export interface Source {
  /** Called once. If `out` closes first, the caller has left. */
  writeTo(out: Writable): void;
  /** For the request log, once it has ended otherwise than it began. */
  fault?: { outcome: Outcome; error: LoggedError };
}

export interface Answer<Stream = Source> {
  status: number;
  headers: HeaderMap;
  body: Uint8Array | Stream;
  /** For the request log, if this is an error of Oncegate's or from `ctx.fail`. */
  error?: LoggedError;
}

export type BufferedAnswer = Answer<never>;

export const isBuffered = (answer: Answer<unknown>): answer is BufferedAnswer => answer.body instanceof Uint8Array;

export function header(headers: Partial<HeaderMap>, name: string): string | undefined {
  const value = headers[name];
  return Array.isArray(value) ? value.join(", ") : value;
}

export const isSafeMethod = (method: string) => method === "GET" || method === "HEAD" || method === "OPTIONS";

/** What is charged, stored and committed. A 302 or 303 says that the work is done, and where to look. */
export const isSuccess = (status: number) => (status >= 200 && status < 300) || status === 302 || status === 303;

export const isBodiless = (status: number) => status === 204 || status === 205 || status === 304;

/** The content type in lower case, without its parameters. */
export function mediaType(headers: Partial<HeaderMap>): string {
  const type = header(headers, "content-type") ?? "";
  const end = type.indexOf(";");
  return (end < 0 ? type : type.slice(0, end)).trim().toLowerCase();
}

export const isJsonType = (type: string) => type === "application/json" || type.endsWith("+json");

const LIVE_TYPES =
  /^(text\/event-stream|multipart\/x-mixed-replace|application\/((x-)?(ndjson|jsonl(ines)?)|json-seq|stream\+json|vnd\.amazon\.eventstream|(grpc-web|connect)\b.*))$/;

/**
 * Whether an answer is meant to be read as it arrives: events, lines of JSON, or sound and video that are still being
 * made, as the lack of a length shows.
 */
export function isLive(headers: HeaderMap): boolean {
  const type = mediaType(headers);
  return LIVE_TYPES.test(type) || (headers["content-length"] === undefined && /^(audio|video)\//.test(type));
}

export const jsonAnswer = (status: number, json: string, headers: HeaderMap = {}): BufferedAnswer => ({
  status,
  headers: { "content-type": "application/json", ...headers },
  body: Buffer.from(json),
});

export function fromWebHeaders(headers: Headers): HeaderMap {
  const cookies = headers.getSetCookie();
  return { ...Object.fromEntries(headers), ...(cookies.length > 0 && { "set-cookie": cookies }) };
}

export function toWebHeaders(headers: Partial<HeaderMap>): Headers {
  return new Headers(
    Object.entries(headers).flatMap(([name, values = []]) =>
      [values].flat().map((value): [string, string] => [name, value]),
    ),
  );
}
