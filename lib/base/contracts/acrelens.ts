import { extend } from "./extend.ts";
import { commonLimitHeaders } from "./limit-headers.ts";
import { standard } from "./standard.ts";

/** AcreLens's published guide. Its client retries nothing but a 5xx or a network error. */
export const acrelens = extend(standard, {
  name: "acrelens",
  credentials: ["bearer"],
  key: { headers: ["idempotency-key"], retryHeader: null, methods: ["POST"] },
  wait: "10s",
  jobs: { ttl: "24h" },
  endings: { notSent: "retryable", uncertain: "retryable", answers: [{ status: ["5xx"], state: "retryable" }] },
  replay: { job: "original" },
  headers: { errorType: "application/json" },
  errors: {
    idempotency_key_reused: { status: 409, code: "idempotency_conflict" },
    // That client would take a 409 for the result.
    request_in_progress: { status: 503 },
  },
  envelope: ({ code, message, requestId, retriable, docsUrl }) => ({
    error: { code, message, request_id: requestId, retriable, docs_url: docsUrl },
  }),
  limitHeaders: commonLimitHeaders,
});
