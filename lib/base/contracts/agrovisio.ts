import { SECOND } from "../util/time.ts";
import type { ErrorCode } from "./errors.ts";
import { extend } from "./extend.ts";
import { commonLimitHeaders } from "./limit-headers.ts";
import { standard } from "./standard.ts";

/** Where the guide lists an error's detail, it has these members and no others. */
const DETAIL: Partial<Record<ErrorCode, string[]>> = {
  idempotency_key_reused: ["idempotency_key"],
  request_in_progress: ["state"],
  rate_limited: ["pool", "limit", "window_seconds"],
  quota_exceeded: ["plan", "quota", "active", "requested"],
};

/** Agrovisio's published guide. Every POST needs a key, and only a success keeps it. */
export const agrovisio = extend(standard, {
  name: "agrovisio",
  credentials: ["bearer"],
  key: { headers: ["idempotency-key"], retryHeader: null, methods: ["POST"], required: true },
  lease: "120s",
  strictQuery: true,
  jobs: { keep: "180d", ttl: "180d" },
  // The standard rules go first, so that a proxy's 502 stays uncertain and its rerun keeps the operation ID.
  endings: { uncertain: "released", answers: [...standard.endings.answers, { status: ["5xx"], state: "released" }] },
  replay: { status: 200, headers: { "idempotent-replay": "true" } },
  limits: { window: "fixed", per: "apiKey" },
  headers: { errorType: "application/json" },
  errors: {
    idempotency_key_reused: { status: 409, code: "idempotency_conflict" },
    request_in_progress: { code: "idempotency_conflict" },
    quota_exceeded: { code: "{quota_name}_quota_exceeded" },
  },

  envelope({ kind, code, message, detail, fields, fromHandler, requestId, docsUrl }) {
    const listed = fromHandler ? undefined : DETAIL[kind];
    const shown = listed ? Object.fromEntries(listed.map((name) => [name, detail?.[name]])) : { fields, ...detail };
    return { error: { type: code, message, detail: shown, request_id: requestId, doc_url: docsUrl } };
  },

  limitHeaders(decision) {
    const headers = commonLimitHeaders(decision);
    headers["x-ratelimit-pool"] = decision.rule.pool;
    if (decision.refusedBy === "burst") {
      headers["x-ratelimit-burst-limit"] = `${decision.rule.burst}`;
      headers["x-ratelimit-burst-reset"] = `${Math.ceil(decision.retryAt / SECOND)}`;
    }
    return headers;
  },
});
