import { isUtf8 } from "node:buffer";
import { randomUUID } from "node:crypto";
import type { StoredHeaders } from "../../../db/tables/operations.ts";
import { LongNumber, parseJson } from "../../base/body/canonical.ts";
import { describeRawParts } from "../../base/body/raw-parts.ts";
import { header, mediaType } from "../../base/http/message.ts";
import { asBuffer } from "../../base/util/bytes.ts";
import { looksSecret, MASK, maskSecrets, maskTarget } from "../../base/util/mask.ts";

const MAX_SHOWN_CHARS = 65_536;

/** A stored body as the ops API shows it. */
export interface ShownBody {
  /** A multipart body is shown as the JSON of its parts, and a binary one not at all. */
  kind: "json" | "form" | "multipart" | "text" | "binary";
  text: string;
  bytes: number;
  truncated: boolean;
}

/** Masked and bounded. Null for an empty body. */
export function showBody(body: Uint8Array | null, headers: StoredHeaders): ShownBody | null {
  if (!body?.length) return null;
  const { kind, text } = masked(asBuffer(body), headers);
  return { kind, text: text.slice(0, MAX_SHOWN_CHARS), bytes: body.length, truncated: text.length > MAX_SHOWN_CHARS };
}

export const showHeaders = (headers: StoredHeaders) =>
  Object.fromEntries(
    Object.keys(headers).map((name) => [name, looksSecret(name) ? MASK : maskTarget(header(headers, name) ?? "")]),
  );

function masked(bytes: Buffer, headers: StoredHeaders): Pick<ShownBody, "kind" | "text"> {
  const type = mediaType(headers);
  if (type === "multipart/form-data") {
    const parts = unlessMalformed(() => describeRawParts(bytes, header(headers, "content-type") ?? ""));
    return parts ? { kind: "multipart", text: maskedJson(parts) } : { kind: "binary", text: "" };
  }
  if (!isUtf8(bytes)) return { kind: "binary", text: "" };
  const text = bytes.toString().replace(/^\ufeff/, "");
  // Whatever its label: curl calls JSON a form unless it is told otherwise.
  const json = /^\s*[[{]/.test(text) ? unlessMalformed(() => parseJson(text)) : undefined;
  if (json) return { kind: "json", text: maskedJson(json.exact) };
  // Masking only ever looks at one value at a time, so twice what is shown is enough to look at.
  const start = text.slice(0, 2 * MAX_SHOWN_CHARS);
  if (type === "application/x-www-form-urlencoded") return { kind: "form", text: maskedForm(maskedText(start)) };
  return { kind: "text", text: maskTarget(maskedText(start)) };
}

function unlessMalformed<Value>(parse: () => Value): Value | undefined {
  try {
    return parse();
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

/** Indented, with every digit of a long number, which passes through as a string with an unguessable tag. */
function maskedJson(value: unknown): string {
  const tag = randomUUID();
  const tagged = JSON.stringify(value, function (this: Record<string, unknown>, name, item) {
    if (this[name] instanceof LongNumber) return tag + item;
    return typeof item === "string" ? maskTarget(item) : item;
  });
  const text = JSON.stringify(maskSecrets(JSON.parse(tagged)), null, 2);
  return text.replace(new RegExp(`"${tag}([^"]+)"`, "g"), "$1");
}

const maskedForm = (text: string) => maskTarget(`?${text}`).slice(1);

/** How text of other kinds names a value: JSON in lines or events, XML, and `name=value` or `name: value`. */
const NAMED_VALUES = [
  /("([\w.-]{1,64})"\s{0,8}:\s{0,8})(?:"(?:[^"\\]|\\.)*"?|[\w.+-]+)/g,
  /(<([\w:.-]{1,64})(?:\s[^<>]{0,256})?>)(?:<!\[CDATA\[[^\]]*|[^<]+)/g,
  /(\b([\w.-]{1,64})=)(?:"[^"]*"?|[^\s&"]+)/g,
  /(^[ \t]{0,64}([\w.-]{1,64}): ).+/gm,
];

const maskedText = (text: string) =>
  NAMED_VALUES.reduce(
    (rest, pattern) =>
      rest.replace(pattern, (pair, lead: string, name: string) => (looksSecret(name) ? lead + MASK : pair)),
    text,
  );
