import { type Account, forOperators, type RequestFacts } from "./facts.ts";
import { sentences } from "./words.ts";

const WHOSE: Record<string, string> = {
  customer: "The customer's share",
  api: "The API's share",
  unknown: "The share of callers not yet known",
  public: "The share of public routes' callers",
};

const RESOURCES: Record<string, [name: string, advice: string]> = {
  calls: ["the node's calls in flight", "Send it again shortly, and keep fewer calls open at once."],
  request_memory: [
    "the node's memory for request bodies",
    "Send it again shortly, and send fewer large bodies at once.",
  ],
  answer_memory: ["the node's memory for answers", "Send it again shortly, and read large answers as they arrive."],
  queued_jobs: ["the store's room for unfinished jobs", "Send it again when some of the account's jobs have ended."],
};

/** For a call that was refused because a share was full; otherwise null. */
export function fullShare(facts: RequestFacts): Account | null {
  const { error, key } = facts.request;
  const { share, resource } = (error?.code === "unavailable" && error.detail) || {};
  const whose = WHOSE[`${share}`];
  const [name, advice] = RESOURCES[`${resource}`] ?? [];
  if (!whose || !advice) return null;
  const whereToLook =
    share === "unknown"
      ? "See whether `authenticate` or the store is slow."
      : resource === "queued_jobs"
        ? "Jobs shows what they are waiting for, and `jobs.maxQueued` sets the room."
        : "Rate limits shows who holds how much of a node.";
  return {
    verdict: "Share full",
    cause: sentences(`${whose} of ${name} was full.`, forOperators(facts, whereToLook)),
    advice: sentences(
      share === "customer" ? advice : "Send it again shortly.",
      key !== null && "Its idempotency key was not used up.",
    ),
  };
}
