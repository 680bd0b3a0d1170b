import type { ErrorCode } from "../../base/contracts/errors.ts";
import { formatAmount } from "../../base/util/amounts.ts";
import { onANewKey } from "./advice.ts";
import { diffInWords } from "./diff.ts";
import type { Account, KnownRequest, RequestFacts } from "./facts.ts";
import { firstUse, keyEnding } from "./key.ts";
import { NOT_CHARGED } from "./money.ts";
import type { Story } from "./story.ts";
import { asSentence, counted, sentences } from "./words.ts";

/** What sent a 429. */
export const LIMIT_SOURCES = ["window", "burst", "concurrency", "quota", "upstream"] as const;
type LimitSource = (typeof LIMIT_SOURCES)[number];

export function limitSource({ outcome, status, error }: KnownRequest): LimitSource | null {
  if (outcome === "rate_limited" && error?.detail?.concurrency !== undefined) return "concurrency";
  if (outcome === "rate_limited") return error?.detail?.burst === undefined ? "window" : "burst";
  if (outcome === "rejected" && error?.code === "quota_exceeded") return "quota";
  return outcome === "executed" && status === 429 ? "upstream" : null;
}

export function conflict(facts: RequestFacts, story: Story): Account {
  const { request } = facts;
  const refusal = `This idempotency key was first used ${firstUse(facts)} with ${diffInWords(request.diff)}, so this request did not run.`;
  const howToRetry = story.work !== "failed" && !keyEnding(facts) && "A retry must repeat the first request exactly.";
  return {
    verdict: "Refused",
    cause: sentences(refusal, story.cause !== story.remarks && "As for the first call:", story.cause),
    advice: sentences(onANewKey(story.work, story.money !== NOT_CHARGED), howToRetry),
  };
}

export function rateLimited({ request }: RequestFacts): Account {
  const { burst, window_seconds: seconds, concurrency, requested } = request.error?.detail ?? {};
  const pool = `the \`${request.pool}\` pool`;
  const verdict = "Rate limited";
  if (limitSource(request) === "concurrency") {
    const cause = `The account had ${counted(Number(concurrency), "call")} running, which is all that its plan allows at once.`;
    return { verdict, cause, advice: "Send it again when one of them has ended." };
  }
  if (limitSource(request) === "burst") {
    const cause = `The burst limit of ${pool}, ${counted(Number(burst), "call")} in one second, was spent.`;
    return { verdict, cause, advice: "Wait a second and send it again, and spread calls out more evenly." };
  }
  const window = seconds === 60 ? "a minute" : `in ${counted(Number(seconds), "second")}`;
  if (requested !== undefined) {
    const [limit, used, estimate] = [request.poolLimit, request.poolUsed, requested].map((n) =>
      Number(n).toLocaleString("en"),
    );
    const cause = `Of the ${limit} ${window} that ${pool} allows, ${used} were taken, and this call was estimated at ${estimate}.`;
    return { verdict, cause, advice: "Wait as long as the Retry-After header says, or ask for less in one call." };
  }
  return {
    verdict,
    cause: `The window of ${pool}, ${counted(request.poolLimit ?? 0, "call")} ${window}, was full.`,
    advice: "Wait as long as the Retry-After header says, and send it again.",
  };
}

const CORRECT = "Correct the request and send it again.";

const ADVICE: Partial<Record<ErrorCode, string>> = {
  unauthorized: "Check the credential and the account, and send it again.",
  forbidden: "Use a credential that is allowed to do this.",
  not_found: "Check the method, the path and any ID in it.",
  body_too_large: "Send a smaller body.",
  idempotency_key_required: "Send it again with an Idempotency-Key header.",
  idempotency_key_invalid: "Send it again with a valid idempotency key, such as a UUID.",
  insufficient_credits: "Add credit, and send the same request again.",
  spend_limit_reached:
    "Adding credit does not help. Send the same request again next month (UTC), or once the spend limit is raised.",
  quota_exceeded: "Retrying does not help until some of the quota is freed, or its limit is raised.",
  invalid_state: "Check the item's state before sending it again.",
  rate_limited: "Wait, and send it again.",
};

const paused = (message: string, keyed: boolean): Account => ({
  verdict: "Paused",
  cause: `New work was paused at the time, with this message: ${asSentence(message)}`,
  advice: sentences("Send it again once the pause is over.", keyed && "Its idempotency key was not used up."),
});

/** For credentials, route, input, credit or quota, and for what a route's `check` refused. */
export function rejected({ request: { error, status, key }, api: { unit } }: RequestFacts): Account {
  if (error?.detail?.pause_id) return paused(error.message, key !== null);
  const { price, available, quota_name: quota, max_output_tokens: cap } = error?.detail ?? {};
  let cause = asSentence(error?.message ?? `The answer was ${status}`);
  if (error?.code === "insufficient_credits" && typeof price === "number" && typeof available === "number") {
    cause = `The call costs ${formatAmount(price, unit)}, and the account had ${formatAmount(Math.max(0, available), unit)} available.`;
    if (cap !== undefined) cause = asSentence(error.message);
  } else if (error?.code === "quota_exceeded" && quota !== undefined) {
    cause = `A quota was used up, which is not a rate limit. ${cause}`;
  } else if (error?.code === "validation_error") {
    cause = `The request was not valid: ${cause}`;
  }
  const advice = ADVICE[error?.code as ErrorCode] ?? CORRECT;
  return {
    verdict: "Refused",
    // The sentence about money says so.
    cause: cause.replace(" Nothing ran.", ""),
    advice: sentences(advice, key !== null && "Its idempotency key was not used up."),
  };
}
