import type { ParsedUrlQuery } from "node:querystring";
import { serialize } from "node:v8";
import { type FieldError, Problem } from "../contracts/problem.ts";
import type { HeaderMap } from "../http/message.ts";
import { asBuffer } from "../util/bytes.ts";
import { type Comparable, fingerprint } from "./fingerprint.ts";
import { JsonOutline } from "./json-outline.ts";
import { type Cuts, cutsOf } from "./json-pieces.ts";
import { type Field, fieldOf, isFile, type Part } from "./multipart.ts";
import { asBytes, type Builders, type ParsedBody, parseBody, type Reader } from "./parse.ts";
import { describeRawParts } from "./raw-parts.ts";

export interface DigestArgs {
  bytes: Uint8Array;
  headers: Partial<HeaderMap>;
  reader: Reader;
  /** A body with more gets no plan, and nor does any without this. */
  maxValues?: number;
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
  /** The most members that one JSON object has. */
  widest: number;
  /** Null for a body that is only bytes, or whose value is not wanted. */
  plan: Plan | null;
}

/** How to build a body's value in short steps. A tree that was sent between threads would be built in one. */
type Plan = { cuts: Cuts | null } | { serializedFields: Uint8Array[] };

const FIELDS_PER_STEP = 100;

/** Making a `File` takes about as long as parsing this many JSON values. */
const VALUES_PER_FILE = 100;

const OUTLINES: Builders = {
  json: (bytes) => ({ value: undefined, exact: JsonOutline.of(bytes) }),
  multipart: (parts) => parts,
};

/** Checks a body, takes its fingerprint and counts its values, and keeps no tree of it. */
export async function digestBody(task: DigestArgs): Promise<Digest | { invalid: FieldError[] }> {
  try {
    const parsed = await parse(task);
    const { kind } = parsed;
    const values = countValues(parsed);
    const print = task.request && fingerprint({ ...task.request, bodyKind: kind, body: parsed.exact });
    const widest = parsed.exact instanceof JsonOutline ? parsed.exact.widest : 0;
    const plan = values <= (task.maxValues ?? -1) ? planFor(parsed) : null;
    return { kind, fingerprint: print, values, widest, plan };
  } catch (error) {
    if (error instanceof Problem && error.options.fields) return { invalid: error.options.fields };
    throw error;
  }
}

async function parse({ bytes: given, headers, reader, former }: DigestArgs): Promise<ParsedBody> {
  const bytes = asBuffer(given);
  if (former === "compressed") return asBytes(bytes, headers);
  if (!former) return parseBody(bytes, headers, reader, OUTLINES);
  return { kind: "multipart", value: undefined, exact: describeRawParts(bytes, `${headers["content-type"]}`) };
}

function countValues(parsed: ParsedBody): number {
  if (parsed.kind === "json") return (parsed.exact as JsonOutline).values;
  if (parsed.kind === "bytes" || !parsed.value) return 1;
  if (parsed.kind === "form") return Object.values(parsed.value).flat().length;
  return (parsed.value as Part[]).reduce((sum, part) => sum + (isFile(part) ? VALUES_PER_FILE : 1), 0);
}

function planFor({ kind, value, exact }: ParsedBody): Plan | null {
  if (kind === "json") return { cuts: cutsOf(exact as JsonOutline) };
  if (kind !== "form" && kind !== "multipart") return null;
  const fields = kind === "form" ? fieldsOfForm(value as ParsedUrlQuery) : (value as Part[]).map(fieldOf);
  const serializedFields: Uint8Array[] = [];
  while (fields.length > 0) serializedFields.push(serialize(fields.splice(0, FIELDS_PER_STEP)));
  return { serializedFields };
}

const fieldsOfForm = (form: ParsedUrlQuery) =>
  Object.entries(form).flatMap(([name, texts = []]) => [texts].flat().map((text): Field => [name, text]));
