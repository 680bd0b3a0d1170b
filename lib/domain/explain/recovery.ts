import type { OperationSummary } from "../../../db/queries/idempotency-keys.ts";
import { latestEntry } from "../recovery/log.ts";
import { ADVICE } from "./advice.ts";
import { type Facts, forOperators, type Standing } from "./facts.ts";
import { asSentence, counted, sentences, when } from "./words.ts";

/** A customer knows nothing of the config. */
const asked = ({ reader }: Facts) => (reader === "operator" ? "The route's recover" : "The service");

/** For a key that `recover` has released, or is still to settle. Undefined if it has no part in where the key stands. */
export function standingByRecovery(operation: OperationSummary, facts: Facts): Standing | undefined {
  const entry = latestEntry(operation);
  if (operation.state === "retryable" && entry?.finding === "not_run") {
    const cause = `${asked(facts)} found ${when(entry.lastAt)} that the work did not run, so a retry runs it.`;
    return { work: "failed", verdict: "Did not run", cause, advice: ADVICE.retry };
  }
  const canAsk = facts.api.routes.some(({ name, recover }) => recover && name === operation.route);
  if (operation.state !== "held" || !canAsk || entry?.finding === "no_request") return undefined;

  const cause = "The idempotency key is held, so that the work cannot run twice, until it is known how it ended.";
  if (!entry || entry.finding === "too_early") {
    const soFar = entry
      ? `${asked(facts)} had no trace of it ${when(entry.lastAt)}, which was too early to be sure.`
      : `${asked(facts)} is being asked.`;
    return { work: "unknown", verdict: "Being looked into", cause: sentences(cause, soFar), advice: ADVICE.wait };
  }
  const soFar = `${asked(facts)} could not say ${when(entry.lastAt)}, after ${counted(entry.times, "ask")}, and will be asked again.`;
  const why = forOperators(facts, entry.detail && asSentence(entry.detail));
  return { work: "unknown", verdict: "Outcome unknown", cause: sentences(cause, soFar, why), advice: ADVICE.keepKey };
}

/** What `recover` said, where the operation's standing does not tell it. */
export function recoveryInWords(facts: Facts) {
  const { operation } = facts;
  const entry = operation?.recovery?.log.at(-1);
  if (!operation || !entry) return null;
  const at = when(entry.lastAt);
  if (entry.finding === "answer") {
    return `The outcome had been unknown, until ${asked(facts).toLowerCase()} gave the answer, ${entry.detail}, ${at}.`;
  }
  if (entry.finding === "not_run" && entry.attempt < operation.attempts) {
    return `${asked(facts)} had found ${at} that the attempt before did not run.`;
  }
  const cannotAsk = entry.finding === "no_request" && operation.state === "held";
  return forOperators(facts, cannotAsk && "The route's recover is not asked, because the request was not kept.");
}
