import { parse as parseForm } from "node:querystring";
import { Problem } from "../contracts/problem.ts";
import { type HeaderMap, header, isJsonType, mediaType } from "../http/message.ts";
import { LimitError, parseJson } from "./canonical.ts";
import { byName, describeBytes, describeForm, describeMultipart } from "./forms.ts";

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

/** Who reads a body: a handler; an upstream route's schema, price or the like; only the fingerprint; or nobody. */
export type Reader = "handler" | "rules" | "fingerprint" | "none";

/** The labels under which a reader takes JSON too: those that curl, fetch and others give a string by default. */
const UNLABELLED: Record<Reader, string[]> = {
  handler: ["", "text/plain", FORM],
  // The upstream would read a form as a form, and so might be asked for more than was priced.
  rules: ["", "text/plain"],
  fingerprint: [],
  none: [],
};

export async function parseBody(bytes: Buffer, headers: Partial<HeaderMap>, reader: Reader): Promise<ParsedBody> {
  const wantValue = reader === "handler" || reader === "rules";
  if (bytes.length === 0) return { kind: "none", value: undefined, exact: undefined };
  const type = mediaType(headers);
  const encoding = header(headers, "content-encoding")?.toLowerCase() ?? "identity";
  if (encoding !== "identity") {
    if (wantValue) throw invalid(`Send it uncompressed: this route does not accept Content-Encoding ${encoding}`);
    return asBytes(bytes, bytes);
  }

  const unlabelledJson = UNLABELLED[reader].includes(type) && /^\s*[[{]/.test(bytes.toString("utf8", 0, 256));
  const kind = isJsonType(type) || unlabelledJson ? "JSON" : type;
  try {
    if (kind === "JSON") return { kind: "json", ...parseJson(strictUtf8.decode(bytes)) };
    if (kind === FORM) {
      const exact = describeForm(bytes.toString("latin1"));
      return { kind: "form", exact, value: wantValue && { ...parseForm(bytes.toString(), "&", "=", { maxKeys: 0 }) } };
    }
    if (kind === MULTIPART) {
      const contentType = header(headers, "content-type") ?? "";
      const exact = describeMultipart(bytes, contentType);
      return { kind: "multipart", exact, value: wantValue && (await readMultipart(bytes, contentType)) };
    }
  } catch (error) {
    // V8 quotes the text around the fault, and this message goes into the request log.
    const cause = (error as Error).message.replace(/(, )?(\.\.\.)?".*is not valid JSON$/s, "");
    // Text may start with a bracket and still be text.
    const isText = type === "text/plain";
    // What is only passed on is the backend's to judge, but broken JSON must not use up a key or a credit.
    const refused = wantValue || error instanceof LimitError || (kind === "JSON" && reader === "fingerprint");
    if (refused && !isText) throw invalid(`Not valid ${kind}. ${cause}`.trim());
  }
  return asBytes(bytes, wantValue && (type === "" || type.startsWith("text/")) ? bytes.toString() : bytes);
}

const invalid = (message: string) => Problem.invalid([{ field: "body", message }]);

const asBytes = (bytes: Buffer, value: unknown): ParsedBody => ({
  kind: "bytes",
  value,
  // Hashed only if the call is to be compared.
  get exact() {
    return describeBytes(bytes);
  },
});

/** Text fields as strings and files as `File`, with an array for a repeated name. */
async function readMultipart(bytes: Buffer, contentType: string) {
  const form = await new Response(bytes as BodyInit, { headers: { "content-type": contentType } }).formData();
  return byName([...form]);
}
