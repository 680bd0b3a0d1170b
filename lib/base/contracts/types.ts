import type { EndState } from "../../../db/vocabulary.ts";
import type { Decision, WhenDown } from "../limits/types.ts";
import type { Duration } from "../util/units.ts";
import type { Credential } from "./credentials.ts";
import type { ErrorCode, ErrorVariant } from "./errors.ts";
import type { FieldError } from "./problem.ts";

/** An error as `envelope` gets it. */
export interface WireProblem {
  /** The nearest code of the standard contract. */
  kind: ErrorCode;
  /** As this contract spells it, or as the handler gave it. */
  code: string;
  status: number;
  title: string;
  message: string;
  retriable: boolean;
  requestId: string;
  /** This code's place on the API's reference page. */
  docsUrl: string;
  /** Facts for programs, such as the pool and its limit. */
  detail?: Record<string, unknown>;
  fields?: FieldError[];
  /** It came from `ctx.fail`. */
  fromHandler: boolean;
}

/** Says what an answer that is no success does to its idempotency key. */
export interface AnswerRule {
  status: (number | "3xx" | "4xx" | "5xx")[];
  /** Applies only to an upstream's answers. */
  fromUpstream?: true;
  /** Applies only to answers with a Retry-After header. */
  withRetryAfter?: true;
  /** `uncertain` leads where `endings.uncertain` does. */
  state: EndState | "uncertain";
  /** The caller gets this error in place of the answer. */
  sendAs?: ErrorCode;
}

/** The dialect that an API speaks. */
export interface Contract {
  name: string;
  /** Where an API key may be, in the order tried. */
  credentials: Credential[];
  key: {
    /** Where a key is sent, in lower case. The first is the one that the reference names. */
    headers: string[];
    /** Where an SDK that sends no key counts its retries, from 0. */
    retryHeader: string | null;
    /** The methods that take an idempotency key. `unsafe` is all but GET, HEAD and OPTIONS. */
    methods: "unsafe" | string[];
    required: boolean;
    maxLength: number;
    unit: "bytes" | "characters";
    /** Whether `"a"` means `a`. */
    quoted: boolean;
    /** Whether white space that HTTP itself leaves in place, such as U+00A0, may surround a key. */
    padded: boolean;
    scope: "customer" | "endpoint";
  };
  /** How long an idempotency key lasts, from its first acceptance. */
  ttl: Duration;
  /** How soon a crashed node's calls count as uncertain. */
  lease: Duration;
  /** How long a duplicate waits for the first call, unasked. */
  wait: Duration;
  /** Whether a handler route with no `query` schema refuses every query parameter. */
  strictQuery: boolean;
  jobs: {
    keep: Duration;
    /** How long a job's idempotency key lasts. */
    ttl: Duration;
  };
  endings: {
    notSent: EndState;
    uncertain: Exclude<EndState, "completed">;
    /** The first rule that matches decides, and with none the answer is `completed`. */
    answers: AnswerRule[];
  };
  replay: {
    /** The status of a replayed 2xx. */
    status: "original" | number;
    job: "original" | "current";
    /** Sent with every replay. */
    headers: Record<string, string>;
    /** A member of a priced route's JSON answer that says what this call was charged. */
    chargeField: string | null;
  };
  limits: { window: "fixed" | "sliding"; per: "customer" | "apiKey"; whenDown: WhenDown };
  headers: {
    requestId: string[];
    shouldRetry: string[];
    /** Whether the answer repeats the Idempotency-Key header. */
    echoKey: boolean;
    /** The statuses that may carry Retry-After. */
    retryAfter: "any" | number[];
    /** The content type of an envelope. */
    errorType: string;
    /** A backend's headers whose names start with one of these are not passed on. */
    withheld: string[];
  };
  /** Where this contract differs from the catalog. `{name}` in a code stands for that entry of the error's detail. */
  errors: Partial<Record<ErrorCode | ErrorVariant, { status?: number; code?: string }>>;
  /** The JSON body of an error. */
  envelope(problem: WireProblem): unknown;
  limitHeaders(decision: Decision): Record<string, string>;
}

/** Sections merge member by member, and `endings.answers` go before the base's. */
export type ContractChanges = {
  [Name in keyof Contract]?: Contract[Name] extends string | boolean | unknown[] | ((...args: never[]) => unknown)
    ? Contract[Name]
    : Partial<Contract[Name]>;
};
