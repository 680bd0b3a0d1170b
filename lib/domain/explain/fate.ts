import { isSuccess } from "../../base/http/message.ts";
import { timeOfId } from "../../base/util/ids.ts";
import { isBound } from "../operations/states.ts";
import type { Facts } from "./facts.ts";
import { asSentence, counted, sentences, when } from "./words.ts";

/** What became of an operation after a request was answered, and what that leaves the customer to do. */
export interface Fate {
  since: string;
  advice: string;
}

export const RETRY = "Send the same request again, with the same idempotency key.";
export const RETRY_UNCHECKED = "Check whether it took effect before sending it again.";

/** Why a request's idempotency key no longer leads to its operation. Undefined while it does, or if it had none. */
export function keyEnding({ request, operation, keyTtlMs, now }: Facts) {
  if (request.operationId === null || (operation ? isBound(operation, now) : request.key === null)) return undefined;
  if (operation && operation.key === null) return undefined;
  // The sweeper soon deletes both kinds. Only a purge makes an operation go before its time.
  const expiresAt = operation?.expiresAt ?? (timeOfId(request.operationId) ?? 0) + keyTtlMs;
  if (expiresAt <= now) return "expired";
  return operation?.hasRequest ? "taken_over" : "purged";
}

const KEY_ENDINGS = {
  expired: "The idempotency key has since expired, so a retry would run as a new operation.",
  purged: "An operator has since purged the idempotency key, so a retry would run as a new operation.",
  taken_over: "The idempotency key was left free, and a later request has used it.",
};

export function keyEndingInWords(facts: Facts): string | undefined {
  const ending = keyEnding(facts);
  return ending && KEY_ENDINGS[ending];
}

/** For a request that left its caller without the operation's result. */
export function fateOf(facts: Facts): Fate {
  const { request, operation, charge, now } = facts;
  if (!operation || !isBound(operation, now)) {
    const since = sentences(charge && `The work succeeded ${when(charge.createdAt)}.`, keyEndingInWords(facts));
    if (keyEnding(facts) === "taken_over")
      return { since, advice: "The later request's answer is the one that counts." };
    return { since, advice: charge ? "Do not send it again: the work was done." : RETRY_UNCHECKED };
  }

  const { state, status, endedAt, resolvedAt, requestId, attempts } = operation;
  const resolved = resolvedAt !== null && resolvedAt === endedAt;
  const rerun = attempts > 1 && requestId > request.id && `It was run again by request ${requestId}.`;
  const ended = when(endedAt ?? now);
  const fate = (since: string, advice: string) => ({ since: sentences(rerun, since), advice });
  switch (state) {
    case "running":
      return fate("The work is still running.", `Wait a little. ${RETRY}`);
    case "held":
      return fate(
        "The idempotency key is held, so that the work cannot run twice, until an operator finds out how it ended.",
        "Keep the idempotency key, and do not send the request under a new one. Retry once the key is resolved.",
      );
    case "retryable":
      return fate(resolved ? `An operator allowed a rerun ${ended}.` : "It is safe to run again.", RETRY);
    case "released":
      return fate("The idempotency key is free again.", RETRY);
    case "failed":
      return fate("The operation failed for good.", "To try again, use a new idempotency key.");
    case "completed": {
      const own = request.id === requestId && request.status !== null;
      let since = `The work answered ${status} ${ended}${own ? ", too late for this call," : ""} and that answer is stored.`;
      if (resolved) since = `An operator resolved it as completed, with status ${status}, ${ended}.`;
      else if (own && status === request.status) since = "That answer is stored.";
      const next = isSuccess(status ?? 0) ? "It will not run or be charged again." : "To try again, use a new key.";
      return fate(since, `The same request with the same idempotency key gets that answer. ${next}`);
    }
  }
}

export function fateOfJob({ job, charge }: Facts): Fate {
  const poll = "Poll the job for its result.";
  if (!job) {
    const since = charge ? `The job completed ${when(charge.createdAt)}.` : "The job is no longer stored.";
    return { since, advice: "There is nothing more to do." };
  }
  const { id, status, attempts, error, finishedAt } = job;
  const ended = when(finishedAt ?? 0);
  const reason = error && asSentence(error.message);
  const again = "To try again, send the request with a new idempotency key.";
  switch (status) {
    case "queued": {
      const waiting = attempts > 0 ? `waits for another attempt after ${counted(attempts, "failure")}` : "is queued";
      return { since: sentences(`The job, ${id}, ${waiting}.`, reason), advice: poll };
    }
    case "running":
      return { since: `The job, ${id}, is running, on attempt ${attempts}.`, advice: poll };
    case "completed":
      return { since: `The job, ${id}, completed ${ended}.`, advice: poll };
    case "failed":
      return {
        since: sentences(`The job, ${id}, failed ${ended}, after ${counted(attempts, "attempt")}.`, reason),
        advice: again,
      };
    case "cancelled":
      return { since: `The job, ${id}, was cancelled ${ended}.`, advice: again };
  }
}
