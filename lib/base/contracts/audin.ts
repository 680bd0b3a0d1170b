import { ERROR_CODES } from "./errors.ts";
import { extend } from "./extend.ts";
import { commonLimitHeaders } from "./limit-headers.ts";
import { standard } from "./standard.ts";

/** Audin's published guide. An error leaves no key behind, and comes in one of two shapes. */
export const audin = extend(standard, {
  name: "audin",
  credentials: ["x-api-key"],
  key: { headers: ["idempotency-key"], retryHeader: null, methods: ["POST"], unit: "characters" },
  wait: "10s",
  jobs: { ttl: "24h" },
  // The standard rules go first, so that a proxy's 502 stays uncertain and its rerun keeps the operation ID.
  endings: {
    uncertain: "released",
    answers: [...standard.endings.answers, { status: ["3xx", "5xx"], state: "released" }],
  },
  replay: { job: "original" },
  limits: { per: "apiKey" },
  headers: { retryAfter: [429], errorType: "application/json" },
  errors: {
    ...Object.fromEntries(ERROR_CODES.map((code) => [code, { code: code.toUpperCase() }])),
    idempotency_key_reused: { code: "IDEMPOTENCY_KEY_MISMATCH" },
  },

  envelope({ kind, code, message, fromHandler }) {
    const aboutResource = fromHandler || kind === "validation_error" || kind === "not_found";
    return aboutResource ? { error: message } : { success: false, error: { code, message } };
  },
  limitHeaders: commonLimitHeaders,
});
