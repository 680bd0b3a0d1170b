import { ERASED } from "../erasure/rule.ts";
import { executed, replayed } from "./answered.ts";
import { cut } from "./cuts.ts";
import type { Account, Explanation, RequestFacts } from "./facts.ts";
import { followedBy, unanswered, unlogged } from "./failures.ts";
import { firstUse } from "./key.ts";
import { NOT_CHARGED } from "./money.ts";
import { conflict, rateLimited, rejected } from "./refusals.ts";
import { type Story, storyOf } from "./story.ts";

/** What happened to a request and why, followed by its operation's story. */
export function explain(facts: RequestFacts): Explanation {
  const story = storyOf(facts);
  const { verdict, cause, advice } = accountOf(facts, story);
  return { verdict, cause, money: story.money === NOT_CHARGED ? uncharged(facts) : story.money, advice };
}

function accountOf(facts: RequestFacts, story: Story): Account {
  if (facts.source !== "log") return unlogged(facts, story);
  if (facts.request.target === ERASED) {
    const cause = `This call was answered with ${facts.request.status}. Its account has since been erased, with all that it sent.`;
    return { verdict: "Erased", cause, advice: "" };
  }
  const first = `The first call with this idempotency key, made ${firstUse(facts)},`;
  switch (facts.request.outcome) {
    case "executed":
      return executed(facts, story);
    case "cut":
      return cut(facts, story);
    case "replayed":
      return replayed(facts, story);
    case "conflict":
      return conflict(facts, story);
    case "rate_limited":
      return rateLimited(facts);
    case "rejected":
      return rejected(facts);
    case "error":
      return unanswered(facts, story);
    case "in_progress":
      return followedBy("Not run twice", `${first} was still running, so this one did not run.`, story);
    case "outcome_unknown": {
      const verdict = story.work === "unknown" ? "Outcome unknown" : "Not run twice";
      return followedBy(verdict, `${first} had no known outcome at the time, so this one did not run.`, story);
    }
  }
}

function uncharged({ request: { outcome, error }, operation }: RequestFacts): string {
  if (outcome === "conflict") return "Neither this request nor the first call was charged.";
  const wasNotSent = outcome === "error" && error?.code === "upstream_unavailable" && !operation?.uncertain;
  const nothingRan = outcome === "rate_limited" || outcome === "rejected" || wasNotSent;
  return nothingRan ? "Nothing ran and nothing was charged." : NOT_CHARGED;
}
