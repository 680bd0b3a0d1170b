import { type FieldError, Problem } from "../contracts/problem.ts";
import type { HeaderMap } from "../http/message.ts";
import { asBuffer } from "../util/bytes.ts";
import { type Comparable, fingerprint } from "./fingerprint.ts";
import { JsonOutline } from "./json-outline.ts";
import { type Part, valueOfParts } from "./multipart.ts";
import { asBytes, type Builders, type ParsedBody, parseBody, type Reader, TREES, utf8Text } from "./parse.ts";
import { describeRawParts } from "./raw-parts.ts";

/** The work on a body that grows with its size. Both it and its result can be sent between threads. */
export interface BodyTask {
  bytes: Uint8Array;
  headers: Partial<HeaderMap>;
  reader: Reader;
  /** The rest of what is compared, or null if no fingerprint is wanted. */
  request: Pick<Comparable, "method" | "path" | "search"> | null;
  /** For the fingerprint that version 0.1.0 stored for a compressed or a multipart body. */
  former?: "compressed" | "multipart";
}

export interface Digest {
  kind: ParsedBody["kind"];
  fingerprint: string | null;
  /** How many values the user's code would get. */
  values: number;
  /** A form's fields or a multipart body's parts, if they are wanted. JSON is not built here, nor sent back. */
  built?: unknown;
}

/** Making a `File` takes about as long as parsing this many JSON values. */
const VALUES_PER_FILE = 100;

const OUTLINES: Builders = {
  json: (bytes) => ({ value: undefined, exact: JsonOutline.of(bytes) }),
  multipart: (parts) => parts,
};

export async function digestBody(task: BodyTask): Promise<Digest | { invalid: FieldError[] }> {
  try {
    const parsed = await parse(task);
    const { kind } = parsed;
    const built = kind === "form" || kind === "multipart" ? parsed.value : undefined;
    const print = task.request && fingerprint({ ...task.request, bodyKind: kind, body: parsed.exact });
    return { kind, fingerprint: print, values: countValues(parsed), built };
  } catch (error) {
    if (error instanceof Problem && error.options.fields) return { invalid: error.options.fields };
    throw error;
  }
}

async function parse({ bytes: given, headers, reader, former }: BodyTask): Promise<ParsedBody> {
  const bytes = asBuffer(given);
  if (former === "compressed") return asBytes(bytes, headers);
  if (!former) return parseBody(bytes, headers, reader, OUTLINES);
  return { kind: "multipart", value: undefined, exact: describeRawParts(bytes, `${headers["content-type"]}`) };
}

function countValues(parsed: ParsedBody): number {
  if (parsed.kind === "json") return (parsed.exact as JsonOutline).values;
  if (parsed.kind === "bytes" || !parsed.value) return 1;
  if (parsed.kind === "form") return Object.values(parsed.value).flat().length;
  return (parsed.value as Part[]).reduce((sum, part) => sum + (part.filename === undefined ? 1 : VALUES_PER_FILE), 0);
}

/** What the user's code gets of a body that has been digested. Long numbers are found only if `exact` is wanted. */
export function build({ kind, built }: Digest, { bytes: given, headers }: BodyTask, exact: boolean): ParsedBody {
  const bytes = asBuffer(given);
  if (kind === "bytes") return asBytes(bytes, headers);
  if (kind === "json" && exact) return { kind, ...TREES.json(bytes) };
  const value =
    kind === "json" ? JSON.parse(utf8Text(bytes)) : kind === "multipart" ? valueOfParts(built as Part[]) : built;
  return { kind, value, exact: undefined };
}
