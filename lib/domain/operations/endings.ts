import type { EndState } from "../../../db/vocabulary.ts";
import type { AnswerRule, Contract } from "../../base/contracts/types.ts";
import { isSuccess } from "../../base/http/message.ts";

/** How an attempt ended, as far as its idempotency key cares. */
export type Happened = "not_sent" | "uncertain" | { status: number; fromUpstream: boolean; withRetryAfter: boolean };

export interface Circumstances {
  /** By an idempotency key or by `once`. */
  keyed: boolean;
  once: boolean;
  /** The route says so, or the method is GET or HEAD. */
  retrySafe: boolean;
}

export interface Classified extends Pick<AnswerRule, "sendAs"> {
  state: EndState;
  uncertain: boolean | null;
}

/** Whether running the work again does no harm, by the route's word or by the contract's. */
export const rerunIsSafe = ({ endings }: Contract, { keyed, retrySafe }: Circumstances) =>
  retrySafe || (keyed && (endings.uncertain === "retryable" || endings.uncertain === "released"));

/** The state that an ending leads to: first by the contract, then by what the route and the call add. */
export function classify(contract: Contract, happened: Happened, call: Circumstances): Classified {
  const ending = byContract(contract, happened);
  const status = typeof happened === "object" ? happened.status : 0;
  const { state } = ending;
  if (isSuccess(status)) return ending;

  if (!call.keyed) return state === "failed" ? ending : { ...ending, state: "released" };
  if (call.retrySafe && (state === "held" || (state === "completed" && status >= 500))) {
    return { ...ending, state: "retryable" };
  }
  const isRefusal = happened === "not_sent" || (status >= 400 && status < 500);
  if (call.once && (state === "completed" || state === "failed") && !isRefusal && !rerunIsSafe(contract, call)) {
    return { ...ending, state: "held", uncertain: true };
  }
  return ending;
}

function byContract({ endings }: Contract, happened: Happened): Classified {
  if (happened === "not_sent") return { state: endings.notSent, uncertain: null };
  if (happened === "uncertain") return { state: endings.uncertain, uncertain: true };
  const rule = isSuccess(happened.status) ? undefined : endings.answers.find((rule) => applies(rule, happened));
  if (!rule) return { state: "completed", uncertain: false };
  const uncertain = rule.state === "uncertain";
  return { state: rule.state === "uncertain" ? endings.uncertain : rule.state, uncertain, sendAs: rule.sendAs };
}

const applies = (rule: AnswerRule, { status, fromUpstream, withRetryAfter }: Exclude<Happened, string>) =>
  rule.status.some((pattern) => pattern === status || pattern === `${Math.floor(status / 100)}xx`) &&
  (fromUpstream || !rule.fromUpstream) &&
  (withRetryAfter || !rule.withRetryAfter);
