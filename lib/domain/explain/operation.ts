import type { OperationSummary } from "../../../db/queries/idempotency-keys.ts";
import { isSuccess } from "../../base/http/message.ts";
import { isBound } from "../operations/states.ts";
import { ADVICE } from "./advice.ts";
import { chargeOf, type Facts, type Standing } from "./facts.ts";
import { standingByRecovery } from "./recovery.ts";
import { sentences, when } from "./words.ts";

/** For an operation that is running, or that a retry would still find. */
export function standingOfOperation(operation: OperationSummary, facts: Facts): Standing {
  const { attempts, requestId, firstRequestId } = operation;
  const isRerun = attempts > 1 && requestId > (facts.request?.id ?? firstRequestId);
  const standing = standingByRecovery(operation, facts) ?? byState(operation, facts);
  return { ...standing, cause: sentences(isRerun && `It was run again by request ${requestId}.`, standing.cause) };
}

/** A rerun keeps `resolvedAt`, and then ends in a way of its own. */
const endedByOperator = ({ resolvedAt, endedAt }: OperationSummary) => resolvedAt !== null && resolvedAt === endedAt;

function byState(operation: OperationSummary, facts: Facts): Standing {
  const { state, uncertain, endedAt } = operation;
  switch (state) {
    case "running": {
      const advice = isBound(operation, facts.now) ? ADVICE.wait : ADVICE.waitForAnswer;
      return { work: "unfinished", verdict: "Still running", cause: "The work is still running.", advice };
    }
    case "held": {
      const cause =
        "The idempotency key is held, so that the work cannot run twice, until an operator finds out how it ended.";
      return { work: "unknown", verdict: "Outcome unknown", cause, advice: ADVICE.keepKey };
    }
    case "retryable": {
      if (endedByOperator(operation)) {
        const cause = `An operator decided ${when(endedAt ?? facts.now)} that the work did not run, so a retry runs it.`;
        return { work: "failed", verdict: "Did not run", cause, advice: ADVICE.retry };
      }
      const cause = "No result came of it, and it is safe to run again.";
      return { work: "unknown", verdict: "Safe to retry", cause, advice: ADVICE.retry };
    }
    case "released": {
      const cause = "The idempotency key is free again.";
      return { work: uncertain ? "unknown" : "failed", verdict: "Did not succeed", cause, advice: ADVICE.retry };
    }
    case "failed":
      return { work: "failed", verdict: "Failed", cause: "The operation failed for good.", advice: ADVICE.newKey };
    case "completed":
      return completed(operation, facts);
  }
}

function completed(operation: OperationSummary, facts: Facts): Standing {
  const cause = howItAnswered(operation, facts);
  const succeeded = isSuccess(operation.status ?? 0);
  // An operator can charge for any status, and work that was paid for must not be sent again.
  if (!succeeded && !chargeOf(facts)) return { work: "failed", verdict: "Failed", cause, advice: ADVICE.newKey };
  const advice = operation.hasAnswer ? ADVICE.replay : ADVICE.noAnswerKept;
  return { work: "done", verdict: succeeded ? "Succeeded" : "Completed", cause, advice };
}

function howItAnswered(operation: OperationSummary, { request, now }: Facts): string {
  const { status, endedAt, requestId, hasAnswer } = operation;
  const ended = when(endedAt ?? now);
  if (endedByOperator(operation)) return `An operator resolved it as completed, with status ${status}, ${ended}.`;
  const kept = hasAnswer ? "is stored" : "was not kept";
  const isOwn = request?.id === requestId && request.status !== null;
  if (isOwn && status === request.status) return `That answer ${kept}.`;
  return `The work answered ${status} ${ended}${isOwn ? ", too late for this call" : ""}, and that answer ${kept}.`;
}
