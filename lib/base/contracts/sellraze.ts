import { extend } from "./extend.ts";
import { commonLimitHeaders } from "./limit-headers.ts";
import { standard } from "./standard.ts";

const TRY_AGAIN = { status: 503, code: "analysis_unavailable" };

/** SellRaze's published guide. A failure either spends its key and costs nothing, or asks for the same key again. */
export const sellraze = extend(standard, {
  name: "sellraze",
  credentials: ["bearer"],
  key: {
    headers: ["idempotency-key"],
    retryHeader: null,
    methods: ["POST"],
    maxLength: 256,
    padded: false,
    scope: "endpoint",
  },
  jobs: { ttl: "24h" },
  endings: {
    notSent: "retryable",
    uncertain: "retryable",
    answers: [
      { status: [503], state: "uncertain", sendAs: "upstream_failed" },
      { status: [504], state: "uncertain", sendAs: "upstream_timeout" },
      { status: ["5xx"], state: "failed", sendAs: "internal_error" },
    ],
  },
  replay: { job: "original", chargeField: "credits_charged" },
  limits: { whenDown: "refuse" },
  headers: { errorType: "application/json" },
  errors: {
    idempotency_key_reused: { status: 409, code: "idempotency_conflict" },
    internal_error: { status: 502, code: "analysis_failed" },
    upstream_unavailable: TRY_AGAIN,
    upstream_timeout: TRY_AGAIN,
    upstream_failed: TRY_AGAIN,
    unavailable: TRY_AGAIN,
    rate_limit_unavailable: { status: 503, code: "rate_limit_unavailable" },
  },
  envelope: ({ code, message, requestId }) => ({ error: { code, message, request_id: requestId } }),
  limitHeaders: commonLimitHeaders,
});
