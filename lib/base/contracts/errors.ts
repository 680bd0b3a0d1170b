export interface ErrorSpec {
  status: number;
  title: string;
  /** `safe`: if a rerun does no harm. `keyed`: that, or if the call has an idempotency key. */
  retriable: boolean | "safe" | "keyed";
  /** When it happens and what to do, for the reference page; also the message where there is no better one. */
  description: string;
}

/** Every error that Oncegate itself sends, as the standard contract spells it. Other contracts map from here. */
export const ERRORS = {
  unauthorized: {
    status: 401,
    title: "Unauthorized",
    retriable: false,
    description: "The credential is missing, unknown, expired or revoked, or its account is disabled.",
  },
  forbidden: { status: 403, title: "Forbidden", retriable: false, description: "This credential may not do that." },
  not_found: {
    status: 404,
    title: "Not found",
    retriable: false,
    description: "There is no such route, or no such item in this account.",
  },
  validation_error: {
    status: 400,
    title: "Invalid request",
    retriable: false,
    description: "The body, the query or a cursor is not valid. Correct it and send it again.",
  },
  body_too_large: {
    status: 413,
    title: "Body too large",
    retriable: false,
    description: "The body is larger than this route accepts.",
  },
  idempotency_key_required: {
    status: 400,
    title: "Idempotency key required",
    retriable: false,
    description: "This route needs an Idempotency-Key header. Use one new UUID for each operation.",
  },
  idempotency_key_invalid: {
    status: 400,
    title: "Invalid idempotency key",
    retriable: false,
    description: "The Idempotency-Key header is empty, too long or malformed.",
  },
  idempotency_key_reused: {
    status: 422,
    title: "Idempotency key reused",
    retriable: false,
    description:
      "This idempotency key was first used with a different request. A retry must repeat that one exactly, and only different work needs a new key.",
  },
  request_in_progress: {
    status: 409,
    title: "Request in progress",
    retriable: true,
    description: "The first call is still running. Wait, then send the same request with the same idempotency key.",
  },
  outcome_unknown: {
    status: 409,
    title: "Outcome unknown",
    retriable: false,
    description:
      "The first call may or may not have taken effect, so it is not run again. Keep the idempotency key, and quote the request ID to support.",
  },
  previous_request_failed: {
    status: 409,
    title: "Previous request failed",
    retriable: false,
    description: "The call with this idempotency key failed, and was not charged. New work needs a new key.",
  },
  result_not_stored: {
    status: 409,
    title: "Result not stored",
    retriable: false,
    description: "The first call ran, but its answer was cut short or too large to keep, so it cannot be sent again.",
  },
  invalid_state: {
    status: 409,
    title: "Invalid state",
    retriable: false,
    description: "The item is not in a state that allows this.",
  },
  insufficient_credits: {
    status: 402,
    title: "Insufficient credits",
    retriable: false,
    description: "The balance does not cover this call. Nothing ran; the same request works once there is credit.",
  },
  spend_limit_reached: {
    status: 402,
    title: "Spend limit reached",
    retriable: false,
    description:
      "This call would pass the account's monthly spend limit. Nothing ran; the same request works next month (UTC), or once the limit is raised.",
  },
  rate_limited: {
    status: 429,
    title: "Rate limited",
    retriable: true,
    description: "The plan's rate limit is spent. Nothing ran. Wait as long as Retry-After says.",
  },
  quota_exceeded: {
    status: 429,
    title: "Quota exceeded",
    retriable: false,
    description: "One of the plan's quotas is used up. Nothing ran, and retrying does not help.",
  },
  upstream_unavailable: {
    status: 503,
    title: "Service unavailable",
    retriable: true,
    description: "The service behind this API could not be reached. Nothing ran and nothing was charged.",
  },
  unavailable: {
    status: 503,
    title: "Temporarily unavailable",
    retriable: true,
    description: "The API cannot take this call right now. Retry shortly, with the same idempotency key.",
  },
  upstream_timeout: {
    status: 504,
    title: "Timed out",
    retriable: "keyed",
    description: "No answer came in time, and the work may still finish. Retry with the same idempotency key.",
  },
  upstream_failed: {
    status: 502,
    title: "No answer",
    retriable: "safe",
    description: "The call was passed on, but no whole answer came back. It may or may not have taken effect.",
  },
  concurrent_update: {
    status: 409,
    title: "Concurrent update",
    retriable: "safe",
    description: "Another call changed the same record meanwhile. Nothing was saved and nothing was charged.",
  },
  internal_error: {
    status: 500,
    title: "Internal error",
    retriable: "safe",
    description: "Something went wrong on our side. Quote the request ID to support.",
  },
} as const satisfies Record<string, ErrorSpec>;

export type ErrorCode = keyof typeof ERRORS;
export const ERROR_CODES = Object.keys(ERRORS) as ErrorCode[];

/** `unavailable` with its cause told apart, for a contract that refuses calls while the counters are down. */
export type ErrorVariant = "rate_limit_unavailable";

const BY_STATUS: Record<number, ErrorCode> = {
  401: "unauthorized",
  402: "insufficient_credits",
  403: "forbidden",
  404: "not_found",
  409: "invalid_state",
  410: "not_found",
  413: "body_too_large",
  429: "rate_limited",
  503: "unavailable",
  504: "upstream_timeout",
};

/** The catalog's nearest entry to an error that a handler made up. */
export function nearestCode(status: number, code: string): ErrorCode {
  if (Object.hasOwn(ERRORS, code)) return code as ErrorCode;
  return BY_STATUS[status] ?? (status >= 500 ? "internal_error" : "validation_error");
}
