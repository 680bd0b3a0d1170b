import { Problem } from "../base/contracts/problem.ts";
import { type Incoming, isSafeMethod } from "../base/http/message.ts";
import { parseTarget } from "../base/http/paths.ts";
import type { Rule } from "../base/limits/types.ts";
import { MINUTE, secondsUntil } from "../base/util/time.ts";
import type { Runtime } from "../runtime/runtime.ts";

/** A minute's worth for each customer, on all nodes together. They are apart from its plan, and use none of it. */
export const PORTAL_LIMITS = { reads: 600, changes: 60, downloads: 10 };

export async function admitVisitor(
  { counters, clock }: Runtime,
  customerId: string,
  { method, target }: Incoming,
): Promise<void> {
  const isDownload = new URLSearchParams(parseTarget(target).search).has("format");
  const pool = !isSafeMethod(method) ? "changes" : isDownload ? "downloads" : "reads";
  const limits = { limit: PORTAL_LIMITS[pool], burst: null, windowMs: MINUTE, window: "sliding" } as const;
  const rule: Rule = { customerId: `portal-${customerId}`, apiKeyId: null, pool, ...limits };
  const now = clock.now();
  const decision = await counters.admit(rule, now, "local");
  if (!decision?.refusedBy) return;
  const retryAfterSeconds = Math.max(1, secondsUntil(decision.retryAt, now));
  const message = `This account has made too many ${pool} in the portal. Try again in ${retryAfterSeconds} s.`;
  throw new Problem("rate_limited", message, { retryAfterSeconds });
}
