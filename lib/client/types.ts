import type { OncegateError } from "./errors.ts";

export type { Page } from "../base/util/cursor.ts";

export interface RetryOptions {
  /** The most times that one call is sent; 1 turns retries off. Default 8. */
  attempts?: number;
  /** The first wait, which then doubles. Default 500. */
  baseDelayMs?: number;
  /** Where the doubling stops. Default 30,000. */
  maxDelayMs?: number;
  /** A longer `Retry-After` is not waited for: its error is thrown at once. Default 120,000. */
  maxRetryAfterMs?: number;
}

/** A retry that is about to be waited for. */
export interface Retry {
  error: OncegateError;
  delayMs: number;
}

/** What a client sets for all of its calls, and a call for itself. */
export interface SharedOptions {
  headers?: Record<string, string>;
  /** For each attempt. Default 70,000, which outlasts a route's default timeout. */
  timeoutMs?: number;
  retry?: RetryOptions;
  onRetry?(retry: Retry): void;
}

export interface ClientOptions extends SharedOptions {
  /** With the API's mount, as its reference page shows it. */
  baseUrl: string | URL;
  apiKey?: string;
  /** Where the API wants its API key. Default `bearer`. */
  credential?: "bearer" | "x-api-key" | "basic" | "token";
  /**
   * The methods on which the API honours an idempotency key, so that a call whose answer was lost can be sent again.
   * Default `["POST"]`, which holds for every built-in contract.
   */
  keyedMethods?: string[];
  fetch?(url: string, init: RequestInit): Promise<Response>;
}

type QueryValue = string | number | boolean | Date | null | undefined;
/** An array repeats its name. Null and undefined are left out. */
export type Query = Record<string, QueryValue | QueryValue[]>;

export interface CallOptions extends SharedOptions {
  /** Random by default. Store your own before the call, and a process that crashed can repeat the call safely. */
  idempotencyKey?: string;
  /** Whether this route honours the idempotency key, where it differs from `keyedMethods`. A public one does not. */
  keyed?: boolean;
  query?: Query;
  /** Sent as JSON, unless it is text, bytes, a Blob, a stream or a form. */
  body?: unknown;
  signal?: AbortSignal;
}

export interface Result<Data = unknown> {
  /** By the content type: the JSON value, text or a Uint8Array. Undefined if there is no body. */
  data: Data;
  status: number;
  headers: Headers;
  /** The work ran for an earlier request with this idempotency key, and this is its stored answer. */
  replayed: boolean;
  requestId: string | null;
  idempotencyKey: string;
  /** How many times the call was sent. */
  attempts: number;
}
