import { Problem } from "../../base/contracts/problem.ts";
import { isSafeMethod } from "../../base/http/message.ts";
import type { Decision } from "../../base/limits/types.ts";
import { MINUTE, SECOND, secondsUntil } from "../../base/util/time.ts";
import { formatDuration } from "../../base/util/units.ts";
import type { Caller } from "../../domain/customers/caller.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import type { Call } from "../call.ts";

export const defaultPool = (method: string, hasWritePool: boolean) =>
  hasWritePool && !isSafeMethod(method) ? "write" : "standard";

/** Counts the call against its pool, or refuses it. A call that matched no route counts too. */
export async function admit({ counters, clock }: Runtime, call: Call, { pools }: Caller): Promise<void> {
  const rule = pools.get(call.route?.pool ?? defaultPool(call.incoming.method, pools.has("write")));
  if (!rule) return;

  call.decision = await counters.admit(rule, clock.now(), call.api.contract.limits.whenDown);
  if (!call.decision) throw countersDown();
  if (call.decision.refusedBy) throw rateLimited(call.decision);
}

export function countersDown(): Problem {
  const message = "The rate limit cannot be checked right now, so nothing ran. Retry shortly.";
  return new Problem("unavailable", message, { variant: "rate_limit_unavailable", outage: "counters" });
}

/** `requested`: what the call would have taken from a pool that counts quantities. */
export function rateLimited({ rule, used, refusedBy, retryAt, at }: Decision, requested?: number): Problem {
  const { pool, limit, burst, windowMs } = rule;
  const retryAfterSeconds = Math.max(1, secondsUntil(retryAt, at));
  const extra = refusedBy === "burst" ? { burst } : requested && { requested };
  const detail = { pool, limit, window_seconds: windowMs / SECOND, ...extra };
  const window = windowMs === MINUTE ? "minute" : formatDuration(windowMs);
  const allowance = refusedBy === "burst" ? `${burst} per second` : `${limit} per ${window}`;
  const state = requested
    ? `has ${Math.max(0, limit - used)} left, and this call is estimated at ${requested}`
    : "is spent";
  const message = `The ${pool} pool's limit of ${allowance} ${state}. Retry in ${retryAfterSeconds} s.`;
  return new Problem("rate_limited", message, { detail, retryAfterSeconds });
}
