import { parse as parseForm } from "node:querystring";
import { Problem } from "../contracts/problem.ts";
import { CODING_NAMES, codingOf, isPastLimit } from "../http/codings.ts";
import { type HeaderMap, header, isJsonType, mediaType } from "../http/message.ts";
import { LimitError, type ParsedJson, parseJson } from "./canonical.ts";
import { describeBytes, describeForm } from "./forms.ts";
import { describeParts, type Part, readParts, valueOfParts } from "./multipart.ts";

export interface ParsedBody {
  kind: "none" | "json" | "form" | "multipart" | "bytes";
  /** For the user's code. */
  value: unknown;
  /** For comparing: a JSON value that loses nothing of the body's meaning. */
  exact: unknown;
}

const FORM = "application/x-www-form-urlencoded";
const MULTIPART = "multipart/form-data";

// It drops a byte order mark, and refuses bytes that would otherwise all read as U+FFFD.
const strictUtf8 = new TextDecoder("utf-8", { fatal: true });
export const utf8Text = (bytes: Buffer) => strictUtf8.decode(bytes);

/** Who reads a body: a handler; an upstream route's schema, price or the like; or only the fingerprint. */
export type Reader = "handler" | "rules" | "fingerprint";

/** The labels under which a reader takes JSON too: those that curl, fetch and others give a string by default. */
const UNLABELLED: Record<Reader, string[]> = {
  handler: ["", "text/plain", FORM],
  // The upstream would read a form as a form, and so might be asked for more than was priced.
  rules: ["", "text/plain"],
  fingerprint: [],
};

/** What to make of the two kinds of body whose values are costly to build. */
export interface Builders {
  json(bytes: Buffer): ParsedJson;
  multipart(parts: Part[]): unknown;
}

const TREES: Builders = { json: (bytes) => parseJson(utf8Text(bytes)), multipart: valueOfParts };

export const NO_BODY: ParsedBody = { kind: "none", value: undefined, exact: undefined };

/** A body that still has its `Content-Encoding` is only bytes: see `decodeBody`. */
export async function parseBody(
  bytes: Buffer,
  headers: Partial<HeaderMap>,
  reader: Reader,
  builders = TREES,
): Promise<ParsedBody> {
  const wantValue = reader !== "fingerprint";
  if (bytes.length === 0) return NO_BODY;
  if (codingOf(headers)) {
    if (!wantValue) return asBytes(bytes, headers);
    const sent = header(headers, "content-encoding");
    throw invalid(`It cannot be decoded as ${sent}. Send it uncompressed, or as one of ${CODING_NAMES.join(", ")}`);
  }

  const type = mediaType(headers);
  const unlabelledJson = UNLABELLED[reader].includes(type) && /^\s*[[{]/.test(bytes.toString("utf8", 0, 256));
  const kind = isJsonType(type) || unlabelledJson ? "JSON" : type;
  try {
    if (kind === "JSON") return { kind: "json", ...builders.json(bytes) };
    if (kind === FORM) {
      const exact = describeForm(bytes.toString("latin1"));
      return { kind: "form", exact, value: wantValue && { ...parseForm(bytes.toString(), "&", "=", { maxKeys: 0 }) } };
    }
    if (kind === MULTIPART) {
      const parts = await readParts(bytes, header(headers, "content-type") ?? "");
      return { kind: "multipart", exact: describeParts(parts), value: wantValue && builders.multipart(parts) };
    }
  } catch (error) {
    // V8 quotes the text around the fault, and this message goes into the request log.
    const cause = (error as Error).message.replace(/(, )?(\.\.\.)?".*is not valid JSON$/s, "");
    // Text may start with a bracket and still be text.
    const isText = type === "text/plain";
    // What is only passed on is the backend's to judge, but broken JSON must not use up a key or a credit.
    const refused = wantValue || error instanceof LimitError || kind === "JSON";
    if (refused && !isText) throw invalid(`Not valid ${kind}. ${cause}`.trim());
  }
  return asBytes(bytes, headers);
}

const invalid = (message: string) => Problem.invalid([{ field: "body", message }]);

/** Neither member is worked out unless it is read. */
export const asBytes = (bytes: Buffer, headers: Partial<HeaderMap>): ParsedBody => ({
  kind: "bytes",
  get value() {
    return /^(text\/|$)/.test(mediaType(headers)) ? bytes.toString() : bytes;
  },
  get exact() {
    return describeBytes(bytes);
  },
});

/** A body, and the headers that say how to read it. */
export interface Content {
  bytes: Buffer;
  headers: Partial<HeaderMap>;
}

/** Undoes a `Content-Encoding`, or leaves both as they are if it cannot. Null if the result would be over `maxBytes`. */
export async function decodeBody(sent: Content, maxBytes: number): Promise<Content | null> {
  const coding = codingOf(sent.headers);
  if (coding === null || coding === "unknown" || sent.bytes.length === 0)
    return sent.bytes.length > maxBytes ? null : sent;
  return coding.decode(sent.bytes, { maxOutputLength: maxBytes }).then(
    (bytes) => ({ bytes, headers: { "content-type": sent.headers["content-type"] } }),
    (error) => (isPastLimit(error) || sent.bytes.length > maxBytes ? null : sent),
  );
}
