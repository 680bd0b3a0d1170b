import { iso, secondsUntil } from "../util/time.ts";
import { extend } from "./extend.ts";
import { remaining } from "./limit-headers.ts";
import { standard } from "./standard.ts";

const NO_QUOTA = { status: 429, code: "insufficient_quota" };

/** Anthropic's SDKs read `type`. OpenAI's go by the status and `code`. */
const TYPES: Record<number, string> = {
  401: "authentication_error",
  403: "permission_error",
  404: "not_found_error",
  413: "request_too_large",
  429: "rate_limit_error",
};

/** As OpenAI writes a wait: `12s`, `6m0s`. */
const duration = (seconds: number) => (seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m${seconds % 60}s`);

/** For customers who use OpenAI's or Anthropic's SDKs. One body and one set of headers serve both. */
export const openai = extend(standard, {
  name: "openai",
  // The SDKs retry only twice, a second or so apart, which a model's answer easily outlasts.
  wait: "1m",
  headers: {
    requestId: ["x-request-id", "request-id"],
    errorType: "application/json",
    // The backend's limits are those of the vendor's own account with it.
    withheld: ["x-ratelimit-", "anthropic-ratelimit-", "ratelimit"],
  },
  errors: {
    unauthorized: { code: "invalid_api_key" },
    rate_limited: { code: "rate_limit_exceeded" },
    insufficient_credits: NO_QUOTA,
    spend_limit_reached: NO_QUOTA,
    quota_exceeded: NO_QUOTA,
  },

  envelope({ status, code, message, fields, detail, requestId }) {
    const byStatus = TYPES[status] ?? (status >= 500 ? "api_error" : "invalid_request_error");
    const error = { message, type: code === NO_QUOTA.code ? code : byStatus, code, param: fields?.[0]?.field ?? null };
    return { type: "error", error: { ...error, ...detail, ...error }, request_id: requestId };
  },

  limitHeaders(decision) {
    const { rule, resetAt, at } = decision;
    const counted = rule.counts ? "tokens" : "requests";
    return {
      [`x-ratelimit-limit-${counted}`]: `${rule.limit}`,
      [`x-ratelimit-remaining-${counted}`]: `${remaining(decision)}`,
      [`x-ratelimit-reset-${counted}`]: duration(secondsUntil(resetAt, at)),
      [`anthropic-ratelimit-${counted}-limit`]: `${rule.limit}`,
      [`anthropic-ratelimit-${counted}-remaining`]: `${remaining(decision)}`,
      [`anthropic-ratelimit-${counted}-reset`]: iso(resetAt),
    };
  },
});
