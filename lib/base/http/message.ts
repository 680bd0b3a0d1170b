import type { Readable } from "node:stream";
import type { LoggedError } from "../../../db/vocabulary.ts";

/** Names in lower case; values as Latin-1, a character to a byte, as Node gives and takes them. */
export type HeaderMap = Record<string, string | string[]>;

/** A request, whether it came from `node:http` or through `fetch`. */
export interface Incoming {
  method: string;
  /** Path and query, as sent. */
  target: string;
  headers: Partial<HeaderMap>;
  body: Readable | null;
  /** The socket's peer, where there is a socket. */
  address: string | null;
  secure: boolean;
  hungUp(): boolean;
  /** Resolves once the transport no longer holds the answer's bytes, where it can tell. */
  delivered?(): Promise<unknown>;
}

export interface Answer {
  status: number;
  headers: HeaderMap;
  /** Whoever sends a stream destroys it if the client leaves. */
  body: Uint8Array | Readable;
  /** For the request log, if this is an error of Oncegate's or from `ctx.fail`. */
  error?: LoggedError;
}

export type BufferedAnswer = Answer & { body: Uint8Array };

export const isBuffered = (answer: Answer): answer is BufferedAnswer => answer.body instanceof Uint8Array;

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

/** Whether an answer is meant to be read as it arrives: server-sent events or lines of JSON. */
export const isLive = (headers: HeaderMap) =>
  /^(text\/event-stream|application\/(x-)?(ndjson|jsonl(ines)?))$/.test(mediaType(headers));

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
