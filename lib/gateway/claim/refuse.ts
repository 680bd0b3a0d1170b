import { Problem } from "../../base/contracts/problem.ts";
import type { Refusal } from "../../domain/operations/claim.ts";
import type { CallWork } from "../work.ts";
import { diffFrom } from "./compare.ts";
import { creditProblem } from "./credit.ts";

/** The error for a claim that was refused. */
export async function refusalOf(work: CallWork, refusal: Refusal): Promise<Problem> {
  const { call } = work;
  if ("price" in refusal) return creditProblem(refusal, work);
  if (refusal.reason === "too_many_running") {
    const message = `The plan allows ${refusal.limit} running at once, and no more. Retry when one has ended.`;
    return new Problem("rate_limited", message, { detail: { concurrency: refusal.limit } });
  }
  if (refusal.reason === "queue_full") return work.runtime.shares.refuseJob(call.ticket.share, refusal.limit);
  if (refusal.reason === "quota_exceeded") {
    const { name, limit, active, reserved, requested } = refusal;
    const pending = reserved > 0 ? `, ${reserved} more pending` : "";
    const message = `The ${name} quota is ${limit}, with ${active} in use${pending}, and this call needs ${requested}.`;
    const detail = { plan: call.caller?.plan, quota_name: name, quota: limit, active, requested };
    return new Problem(refusal.reason, message, { detail });
  }

  call.operationId = refusal.operationId;
  if (refusal.first) call.diff = await diffFrom(work, refusal.first).catch(() => null);
  const detail = {
    ...(call.key !== null && { idempotency_key: call.key }),
    ...(refusal.reason === "request_in_progress" && { state: "in_progress" }),
    original_request_id: refusal.firstRequestId,
  };
  return new Problem(refusal.reason, undefined, { detail });
}
