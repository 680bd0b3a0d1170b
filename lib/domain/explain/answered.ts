import { isSuccess } from "../../base/http/message.ts";
import { ADVICE } from "./advice.ts";
import { type Account, isJobRoute, type RequestFacts } from "./facts.ts";
import { afterFailure, followedBy, isKeyed } from "./failures.ts";
import { firstUse, keyEnding } from "./key.ts";
import { limitSource } from "./refusals.ts";
import type { Story } from "./story.ts";
import { isKeyless, TOOK_OVER } from "./takeovers.ts";
import { asSentence, sentences } from "./words.ts";

/** A 202 from an upstream is no job of ours. */
const beganJob = (facts: RequestFacts) =>
  facts.operation ? facts.operation.jobId !== null : isJobRoute(facts) && facts.request.status === 202;

/** For a request that ran the work, and got its answer. */
export function executed(facts: RequestFacts, story: Story): Account {
  const { request, operation, job } = facts;
  const status = request.status ?? 0;
  if (beganJob(facts)) {
    const isForgotten = !job && story.work !== "done";
    return followedBy(
      "Accepted",
      sentences("The work was queued.", isForgotten && "The job is no longer stored."),
      story,
    );
  }
  if (!isSuccess(status) && status !== 304) return unsuccessful(facts, story);

  const isRerun = operation && operation.firstRequestId !== request.id;
  const ran = sentences(
    `The call ran and was answered with status ${status}.`,
    isRerun && "It reran an attempt whose outcome was unknown.",
  );
  // A stream is logged when it starts, and its operation ends later.
  const isOpen = operation && operation.state !== "completed" && !keyEnding(facts);
  if (isOpen) return followedBy("Started", ran, story);
  return { verdict: "Succeeded", cause: sentences(ran, story.remarks), advice: ADVICE.nothing };
}

function unsuccessful(facts: RequestFacts, story: Story): Account {
  const { request, operation } = facts;
  const status = request.status ?? 0;
  const limited = limitSource(request) === "upstream";
  const verdict = limited ? "Rate limited upstream" : status < 400 ? "Redirected" : "Failed";
  const cause = sentences(
    limited
      ? "The 429 came from the service behind the gateway, not from the plan's limits."
      : `The call reached the service, which answered with status ${status}.`,
    request.error && asSentence(request.error.message),
  );
  const ending = keyEnding(facts);
  const keyIsFree = !isKeyed(facts) || (ending ? ending !== "taken_over" : operation?.state === "released");
  if (status >= 500 || !keyIsFree || story.work === "done") return afterFailure(verdict, cause, facts, story);
  const advice = status < 400 ? "Follow the redirect." : "Correct what that answer names, and send it again.";
  return { verdict, cause, advice: limited ? "Wait, and send it again." : advice };
}

/** For a request that got what an earlier one had left under its idempotency key or its `once` value. */
export function replayed(facts: RequestFacts, story: Story): Account {
  const { request, operation, job } = facts;
  const told = (verdict: string, cause: string, advice: string) => ({
    verdict,
    cause: sentences(cause, story.remarks),
    advice,
  });
  const first = `The first call with this idempotency key, made ${firstUse(facts)},`;
  if (request.error?.code === "previous_request_failed") {
    return told("Failed before", `${first} failed for good, so this one did not run.`, ADVICE.newKey);
  }
  if (request.error?.code === "result_not_stored") {
    const cause = `${first} ran, but its answer was cut short or too large to keep, so it could not be sent again.`;
    return told("Answer not stored", cause, ADVICE.noAnswerKept);
  }

  const byOnce = operation && (request.key === null || request.key !== operation.key);
  const repeated =
    request.key === null && isKeyless(facts)
      ? TOOK_OVER
      : byOnce
        ? `This route succeeds only once for each value, and it did so for a call made ${firstUse(facts)}.`
        : `It repeated a call made ${firstUse(facts)} with the same idempotency key.`;
  const cause = `${repeated} The stored answer was sent again, with status ${request.status}, and nothing ran.`;
  if (job) return followedBy("Replayed", cause, story);
  const wasDone = isSuccess(request.status ?? 0) || story.work === "done";
  return told("Replayed", cause, wasDone ? ADVICE.nothing : ADVICE.newKey);
}
