import type { ErrorCode } from "../base/contracts/errors.ts";
import { Problem } from "../base/contracts/problem.ts";
import type { Contract } from "../base/contracts/types.ts";

export const SAMPLE_REQUEST_ID = "req_01KF0B3Y5T8W2M6QXR4HZC0000";

const OF_A_KEY = { idempotency_key: "order-4711", original_request_id: "req_01KF0B3X9P2D7N4VGS8JQA0000" };

/** The members that the gateway gives each error. A test compares them with real answers. */
const DETAILS: Partial<Record<ErrorCode, Record<string, unknown>>> = {
  forbidden: { required_scope: "orders", scopes: ["reports"] },
  idempotency_key_reused: OF_A_KEY,
  request_in_progress: { ...OF_A_KEY, state: "in_progress" },
  outcome_unknown: OF_A_KEY,
  previous_request_failed: OF_A_KEY,
  result_not_stored: OF_A_KEY,
  insufficient_credits: { price: 5, available: 2 },
  spend_limit_reached: { price: 5, spend_limit: 1000, spent: 998, reserved: 0 },
  rate_limited: { pool: "standard", limit: 60, window_seconds: 60 },
  quota_exceeded: { plan: "free", quota_name: "seat", quota: 3, active: 3, requested: 1 },
};

/** One of each error as the gateway would raise it. A contract may name each quota's error after it. */
export function sampleProblems(contract: Contract, kinds: ErrorCode[], quotas: string[]): Problem[] {
  const problems = kinds.flatMap((kind) => {
    if (kind === "validation_error") return Problem.invalid([{ field: "name", message: "Required" }]);
    const detail = DETAILS[kind];
    if (kind !== "quota_exceeded" || quotas.length === 0) return new Problem(kind, undefined, { detail });
    return quotas.map((name) => new Problem(kind, undefined, { detail: { ...detail, quota_name: name } }));
  });
  if (!contract.errors.rate_limit_unavailable) return problems;
  const message = "The rate limit cannot be checked right now, so nothing ran. Retry shortly.";
  return [...problems, new Problem("unavailable", message, { variant: "rate_limit_unavailable" })];
}
