import { SECOND, secondsUntil } from "../util/time.ts";
import { commonLimitHeaders, remaining } from "./limit-headers.ts";
import type { Contract } from "./types.ts";

/** The IETF drafts for Idempotency-Key (09) and RateLimit (11), with errors as in RFC 9457. */
export const standard: Contract = {
  name: "standard",
  credentials: ["bearer", "x-api-key"],
  key: {
    headers: ["idempotency-key", "x-idempotency-key"],
    retryHeader: "x-stainless-retry-count",
    methods: "unsafe",
    required: false,
    maxLength: 255,
    unit: "bytes",
    quoted: true,
    padded: true,
    scope: "customer",
  },
  ttl: "24h",
  lease: "30s",
  wait: "0s",
  strictQuery: false,
  jobs: { keep: "30d", ttl: "30d" },
  endings: {
    notSent: "released",
    uncertain: "held",
    answers: [
      { status: ["4xx", 307, 308], state: "released" },
      { status: [503], withRetryAfter: true, state: "released" },
      // A proxy in front of the backend sends these after the backend has taken the call.
      { status: [502, 503, 504], fromUpstream: true, state: "uncertain" },
    ],
  },
  replay: { status: "original", job: "current", headers: {}, chargeField: null },
  limits: { window: "sliding", per: "customer", whenDown: "local" },
  headers: {
    requestId: ["x-request-id"],
    shouldRetry: ["x-should-retry"],
    echoKey: false,
    retryAfter: "any",
    errorType: "application/problem+json",
    withheld: [],
  },
  errors: {},

  envelope({ docsUrl, title, status, message, code, requestId, retriable, fields, detail }) {
    const members = { type: docsUrl, title, status, detail: message, code, request_id: requestId, retriable, fields };
    // The detail becomes extension members, which follow the standard ones and never replace them.
    return { ...members, ...detail, ...members };
  },

  limitHeaders(decision) {
    const { pool, limit, burst, windowMs } = decision.rule;
    const headers = commonLimitHeaders(decision);
    headers["x-ratelimit-pool"] = pool;
    headers["ratelimit-policy"] = `"${pool}";q=${limit};w=${windowMs / SECOND}`;
    headers.ratelimit = `"${pool}";r=${remaining(decision)};t=${secondsUntil(decision.resetAt, decision.at)}`;
    if (burst !== null) headers["ratelimit-policy"] += `, "${pool}-burst";q=${burst};w=1`;
    // `RateLimit` names the policy that refused, so that it agrees with `Retry-After`.
    if (decision.refusedBy === "burst") {
      headers.ratelimit = `"${pool}-burst";r=0;t=${Math.max(1, secondsUntil(decision.retryAt, decision.at))}`;
    }
    return headers;
  },
};
