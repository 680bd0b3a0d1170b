import type { ErrorCode } from "../../base/contracts/errors.ts";
import { isSafeMethod } from "../../base/http/message.ts";
import { ADVICE } from "./advice.ts";
import { type Account, forOperators, type RequestFacts } from "./facts.ts";
import { fullShare } from "./shares.ts";
import type { Story } from "./story.ts";
import { asSentence, sentences, when } from "./words.ts";

/** What a request got, and then what became of its operation. */
export const followedBy = (verdict: string, cause: string, story: Story): Account => ({
  verdict,
  cause: sentences(cause, story.cause),
  advice: story.advice,
});

export const isKeyed = ({ request, operation }: RequestFacts) => request.key !== null || Boolean(operation?.onceHash);

/** Whether its SDK's retry, which has no key, can find its operation, or has done so. */
const isFoundByRetry = ({ request, operation }: RequestFacts) =>
  Boolean(operation && (operation.retryHash !== null || operation.requestId !== request.id));

/** For work that may have had an effect, although its caller got no success. */
export function afterFailure(verdict: string, cause: string, facts: RequestFacts, story: Story): Account {
  if (isKeyed(facts) || isFoundByRetry(facts) || story.work === "done") return followedBy(verdict, cause, story);
  if (isSafeMethod(facts.request.method ?? "")) return { verdict, cause, advice: "Send it again." };
  return {
    verdict,
    cause: `${cause} It had no idempotency key, so the gateway cannot tell a retry from a new call.`,
    advice: "Check whether it took effect before sending it again, and send an Idempotency-Key to make retries safe.",
  };
}

const FAILURES: Partial<Record<ErrorCode, [verdict: string, cause: string]>> = {
  upstream_unavailable: ["Not delivered", "The service behind the gateway could not be reached."],
  upstream_timeout: ["Timed out", "The work started, but gave no answer within the route's time limit."],
  upstream_failed: ["No answer", "The call reached the service, but no whole answer came back."],
  concurrent_update: ["Not saved", "Another call changed the same record meanwhile, so nothing of this one was saved."],
  internal_error: ["Failed", "The API's own code failed."],
};

/** For a request whose work gave no answer, or never began. */
export function unanswered(facts: RequestFacts, story: Story): Account {
  const { error, operationId, key } = facts.request;
  const atShare = operationId === null && fullShare(facts);
  if (atShare) return atShare;
  const code = error?.code as ErrorCode;
  const [verdict, failure] = FAILURES[code] ?? ["Unavailable", asSentence(error?.message ?? "The call got no answer")];
  const whereToLook = code === "internal_error" && "The server's log has the cause, under this request ID.";
  const cause = sentences(failure, forOperators(facts, whereToLook));
  if (operationId !== null && isKeyed(facts)) {
    // Nothing is left to check if the call was never sent, whatever has become of its key.
    const nothingToCheck = code === "upstream_unavailable" && story.advice === ADVICE.check;
    return followedBy(verdict, cause, nothingToCheck ? { ...story, advice: ADVICE.retry } : story);
  }
  const certain = code === "upstream_unavailable" || code === "concurrent_update";
  const mayHaveRun = !certain && (code !== "unavailable" || operationId !== null);
  if (mayHaveRun && key === null) return afterFailure(verdict, cause, facts, story);
  return { verdict, cause, advice: key === null ? "Send it again shortly." : ADVICE.retry };
}

/** For a request that has no row in the log. */
export function unlogged(facts: RequestFacts, story: Story): Account {
  const { request, source, operation, job } = facts;
  const call = `This call to \`${request.route}\` was made ${when(request.at)}.`;
  if (source === "ledger") {
    const cause = `${call} The request log no longer has it, but the ledger shows that its work succeeded.`;
    return { verdict: "Succeeded", cause, advice: ADVICE.nothing };
  }
  if (job) return followedBy("Accepted", `${call} The work was queued.`, story);
  if (operation?.state === "running" && operation.requestId === request.id) {
    return { verdict: "Still running", cause: `${call} It has not been answered yet.`, advice: ADVICE.waitForAnswer };
  }
  const cause = `${call} The request log has no answer to it: its node stopped first, or its row is past retention.`;
  return afterFailure("Not logged", cause, facts, story);
}
