import { extend } from "./extend.ts";
import { standard } from "./standard.ts";

/** For customers who use Stripe-style SDKs, which pick their error class and their retries from these names. */
export const stripe = extend(standard, {
  name: "stripe",
  credentials: ["bearer", "x-api-key", "basic"],
  // A declined payment is a result, and trying the card again takes a new key.
  endings: { answers: [{ status: [402], state: "completed" }] },
  headers: {
    requestId: ["x-request-id", "request-id"],
    shouldRetry: ["x-should-retry", "stripe-should-retry"],
    echoKey: true,
    errorType: "application/json",
  },
  errors: {
    idempotency_key_reused: { status: 400 },
    request_in_progress: { code: "idempotency_key_in_use" },
    rate_limited: { code: "rate_limit" },
  },

  envelope({ kind, status, code, message }) {
    const refusal = kind === "idempotency_key_reused" ? "idempotency_error" : "invalid_request_error";
    return { error: { type: status >= 500 ? "api_error" : refusal, code, message } };
  },
});
