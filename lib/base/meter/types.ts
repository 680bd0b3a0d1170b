import type { Members } from "../http/json-text.ts";

/** How much of each thing was used: `{ seconds: 12.5 }`. */
export type Quantities = Record<string, number>;
/** What `per` of each quantity costs, in the API's unit. */
export type Rates = Record<string, number>;

/** What the meter knows of a request before it runs. */
export interface MeteredRequest {
  path: string;
  /** As sent, in JSON or as a multipart form. Otherwise undefined. */
  body: unknown;
  isForm?: boolean;
}

/** Knows one format of answers. A route's own `read` function is a reader with nothing else. */
export interface Reader {
  /** The quantities that a JSON answer, or one event of a stream, reports. They are checked afterwards. */
  read(value: unknown): unknown;
  /** For a quantity that the route gives no rate, the quantity whose rate it takes. */
  fallbacks?: Record<string, string>;
  /** Why a request cannot be metered at all. */
  refuse?(request: MeteredRequest): string | undefined;
  estimate?(request: MeteredRequest): Quantities;
  label?(request: MeteredRequest): string | undefined;
  /** For a caller who cannot pay for the estimate: how to ask for less. `covers` says whether it could pay for that. */
  advise?(request: MeteredRequest, estimate: Quantities, covers: (less: Quantities) => boolean): Advice | undefined;
  /** Members to set in a request's body, without which its answer would report nothing. */
  askForUsage?(request: MeteredRequest): Members | undefined;
  /** Whether an event is there only because of `askForUsage`. */
  isExtra?(value: unknown): boolean;
  /** Whether an event reports an error, or says that the answer is complete. A stream must have one or the other. */
  ending?(value: unknown): "failed" | "complete" | undefined;
  /** The data, not JSON, with which a complete stream may end. */
  lastEvent?: string;
  /** How much of the answer's content a value holds, in any measure that `guess` understands. */
  measure?(value: unknown): number;
  /**
   * Matches events that hold a piece of text and say nothing else, as nearly all of a stream's do. They are not parsed:
   * the bytes of its first group are their measure.
   */
  onlyText?: RegExp;
  /** What was used, going by the content that passed, where the reports fall short. */
  guess?(known: { reported: Quantities; estimate: Quantities; measured: number }): Quantities;
}

export interface Advice {
  message: string;
  detail: Record<string, unknown>;
}
