import type { ErrorCode } from "../../base/contracts/errors.ts";
import { isSafeMethod, isSuccess } from "../../base/http/message.ts";
import { isBound } from "../operations/states.ts";
import type { Account, Explanation, Facts } from "./facts.ts";
import { type Fate, fateOf, fateOfJob, keyEnding, keyEndingInWords, RETRY, RETRY_UNCHECKED } from "./fate.ts";
import { moneyInWords } from "./money.ts";
import { conflict, firstUse, limitSource, rateLimited, rejected } from "./refusals.ts";
import { asSentence, sentences, when } from "./words.ts";

const NOTHING_TO_DO = "There is nothing more to do.";

/** What happened to a request, why, whether it was charged, and what the customer should do next. */
export function explain(facts: Facts): Explanation {
  const { outcome, error } = facts.request;
  const nothingRan =
    outcome === "conflict" ||
    outcome === "rate_limited" ||
    outcome === "rejected" ||
    (outcome === "error" && error?.code === "upstream_unavailable" && !facts.operation?.uncertain);
  const { verdict, cause, advice } = accountOf(facts);
  return { verdict, cause, money: moneyInWords(facts, nothingRan), advice };
}

export const asReply = ({ verdict, cause, money, advice }: Explanation) => `${verdict}. ${cause} ${money} ${advice}`;

function accountOf(facts: Facts): Account {
  if (facts.source !== "log") return unlogged(facts);
  switch (facts.request.outcome) {
    case "executed":
      return executed(facts);
    case "replayed":
      return replayed(facts);
    case "conflict":
      return conflict(facts);
    case "rate_limited":
      return rateLimited(facts);
    case "rejected":
      return rejected(facts);
    case "error":
      return unanswered(facts);
    case "in_progress": {
      const cause = `The first call with this idempotency key, made ${firstUse(facts)}, was still running, so this one did not run.`;
      return followedBy("Not run twice", cause, fateOf(facts));
    }
    case "outcome_unknown": {
      const cause = `The first call with this idempotency key, made ${firstUse(facts)}, may or may not have taken effect, so this one did not run.`;
      return followedBy("Outcome unknown", cause, fateOf(facts));
    }
  }
}

const followedBy = (verdict: string, cause: string, { since, advice }: Fate): Account => ({
  verdict,
  cause: sentences(cause, since),
  advice,
});

/** A 202 from an upstream is no job of ours. */
const beganJob = ({ request, operation, isJobRoute }: Facts) =>
  operation ? operation.jobId !== null : isJobRoute && request.status === 202;

function executed(facts: Facts): Account {
  const { request, operation, now } = facts;
  const { status, error } = request;
  if (beganJob(facts)) return followedBy("Accepted", "The work was queued.", fateOfJob(facts));
  if (isSuccess(status ?? 0) || status === 304) {
    const rerun =
      operation && operation.firstRequestId !== request.id && "It reran an attempt whose outcome was unknown.";
    const ran = sentences(`The call ran and was answered with status ${status}.`, rerun);
    // A stream is logged when it starts, and its operation ends later.
    const isOpen = operation && isBound(operation, now) && operation.state !== "completed";
    if (isOpen) return followedBy("Started", ran, fateOf(facts));
    return { verdict: "Succeeded", cause: sentences(ran, keyEndingInWords(facts)), advice: NOTHING_TO_DO };
  }

  const limited = limitSource(request) === "upstream";
  const verdict = limited ? "Rate limited upstream" : (status ?? 0) < 400 ? "Redirected" : "Failed";
  const cause = sentences(
    limited
      ? "The 429 came from the service behind the gateway, not from the plan's limits."
      : `The call reached the service, which answered with status ${status}.`,
    error && asSentence(error.message),
  );
  const refusal = (status ?? 0) < 500 && (operation?.state === "released" || !isKeyed(facts) || keyEnding(facts));
  if (!refusal) return followedBy(verdict, cause, whatFollowed(facts));
  const advice = (status ?? 0) < 400 ? "Follow the redirect." : "Correct what that answer names, and send it again.";
  return { verdict, cause, advice: limited ? "Wait, and send it again." : advice };
}

function replayed(facts: Facts): Account {
  const { request, operation } = facts;
  const first = `The first call with this idempotency key, made ${firstUse(facts)},`;
  if (request.error?.code === "previous_request_failed") {
    const cause = sentences(`${first} failed for good, so this one did not run.`, keyEndingInWords(facts));
    return { verdict: "Failed before", cause, advice: "To try again, use a new idempotency key." };
  }
  if (request.error?.code === "result_not_stored") {
    const cause = `${first} ran, but its answer was cut short or too large to keep, so it could not be sent again.`;
    const advice = "A new idempotency key gets a new answer, but runs and charges the work again.";
    return { verdict: "Answer not stored", cause: sentences(cause, keyEndingInWords(facts)), advice };
  }

  const byOnce = operation && (request.key === null || request.key !== operation.key);
  const repeated = byOnce
    ? `This route succeeds only once for each value, and it did so for a call made ${firstUse(facts)}.`
    : `It repeated a call made ${firstUse(facts)} with the same idempotency key.`;
  const cause = `${repeated} The stored answer was sent again, with status ${request.status}, and nothing ran.`;
  if (operation?.jobId) return followedBy("Replayed", cause, fateOfJob(facts));
  const advice = isSuccess(request.status ?? 0) ? NOTHING_TO_DO : "To try again, use a new idempotency key.";
  return { verdict: "Replayed", cause: sentences(cause, keyEndingInWords(facts)), advice };
}

const FAILURES: Partial<Record<ErrorCode, [verdict: string, cause: string]>> = {
  upstream_unavailable: ["Not delivered", "The service behind the gateway could not be reached."],
  upstream_timeout: ["Timed out", "The work started, but gave no answer within the route's time limit."],
  upstream_failed: ["No answer", "The call reached the service, but no whole answer came back."],
  concurrent_update: ["Not saved", "Another call changed the same record meanwhile, so nothing of this one was saved."],
  internal_error: ["Failed", "The API's own code failed. The server's log has the cause, under this request ID."],
};

const isKeyed = ({ request, operation }: Facts) => request.key !== null || Boolean(operation?.onceHash);

/** For work that may have had an effect, although its caller got no success. */
function whatFollowed(facts: Facts): Fate {
  if (isKeyed(facts)) return fateOf(facts);
  if (isSafeMethod(facts.request.method ?? "")) return { since: "", advice: "Send it again." };
  return {
    since: "It had no idempotency key, so the gateway cannot tell a retry from a new call.",
    advice: "Check whether it took effect before sending it again, and send an Idempotency-Key to make retries safe.",
  };
}

/** The work gave no answer, or never began. */
function unanswered(facts: Facts): Account {
  const { error, operationId, key } = facts.request;
  const code = error?.code as ErrorCode;
  const [verdict, cause] = FAILURES[code] ?? ["Unavailable", asSentence(error?.message ?? "The call got no answer")];
  if (operationId !== null && isKeyed(facts)) {
    const fate = fateOf(facts);
    // Nothing is left to check if the call was never sent, whatever has become of its key.
    const nothingToCheck = code === "upstream_unavailable" && fate.advice === RETRY_UNCHECKED;
    return followedBy(verdict, cause, nothingToCheck ? { ...fate, advice: RETRY } : fate);
  }
  const certain = code === "upstream_unavailable" || code === "concurrent_update";
  const mayHaveRun = !certain && (code !== "unavailable" || operationId !== null);
  if (mayHaveRun && key === null) return followedBy(verdict, cause, whatFollowed(facts));
  return { verdict, cause, advice: key === null ? "Send it again shortly." : RETRY };
}

/** A request that has no row in the log. */
function unlogged(facts: Facts): Account {
  const { request, source, operation } = facts;
  const call = `This call to \`${request.route}\` was made ${when(request.at)}.`;
  if (source === "ledger") {
    const cause = `${call} The request log no longer has it, but the ledger shows that its work succeeded.`;
    return { verdict: "Succeeded", cause, advice: NOTHING_TO_DO };
  }
  if (operation?.jobId) return followedBy("Accepted", `${call} The work was queued.`, fateOfJob(facts));
  if (operation?.state === "running" && operation.requestId === request.id) {
    return { verdict: "Still running", cause: `${call} It has not been answered yet.`, advice: "Wait for its answer." };
  }
  const cause = `${call} The request log has no answer to it: its node stopped first, or its row is past retention.`;
  return followedBy("Not logged", cause, whatFollowed(facts));
}
