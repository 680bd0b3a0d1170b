/** One description of an API, from which its page and its OpenAPI document are both made. */
import type { JsonSchema } from "../base/config/json-schema.ts";
import type { ErrorCode } from "../base/contracts/errors.ts";
import type { Contract } from "../base/contracts/types.ts";

/** Plain text, but for `code` between backticks. */
export type Prose = string;

export interface Table {
  columns: string[];
  rows: Prose[][];
}

export type Block = Prose | Table | { label: string; code: string };

export interface Topic {
  /** Its anchor. */
  id: string;
  title: string;
  blocks: Block[];
}

export interface Endpoint {
  method: string;
  /** With `:name` for a parameter, and perhaps a closing `*`. */
  path: string;
  group: string;
  summary: string;
  /** Its price, pool, role and the like, in a few words each. */
  facts: Prose[];
  public: boolean;
  key: "required" | "optional" | "none";
  priced: boolean;
  /** An upstream answers it, and the upstream's own errors come back as they are. */
  forwarded: boolean;
  query: JsonSchema | null;
  /** Null if it takes none, and `any` if that is not known. */
  body: { schema: JsonSchema; required: boolean } | "any" | null;
  example?: unknown;
  /** More than one where a replay has a status of its own. */
  successes: { status: number | "2XX"; description: string }[];
  /** A success's body, by media type. Empty if that is not known. */
  content: Record<string, JsonSchema>;
  /** The catalog's errors that it can be expected to give. */
  errors: ErrorCode[];
  /** The errors that the route declares, as callers get them. */
  ownErrors?: OwnError[];
}

export interface OwnError {
  status: number;
  code: string;
  description: string;
}

/** One code as the contract spells it, which may stand for several of the catalog's errors. */
export interface ErrorEntry {
  code: string;
  /** The catalog's codes whose links land here too. */
  aliases: string[];
  cases: { kind: ErrorCode; status: number; title: string; description: string; retry: Prose; example: unknown }[];
}

/** An API in the index of references. */
export interface Listed {
  name: string;
  title: string;
  path: string;
}

export interface Reference {
  name: string;
  title: string;
  summary: Prose;
  baseUrl: string;
  contract: Contract;
  /** The name of a cookie that may stand in for the credential. */
  cookie?: string;
  /** What the limiter adds to a known caller's answers, with sample values. */
  limitHeaders: Record<string, string>;
  topics: Topic[];
  endpoints: Endpoint[];
  /** What comes before the list of errors. */
  aboutErrors: Block[];
  errors: ErrorEntry[];
  /** The schema of the contract's error body. */
  envelope: JsonSchema;
}
