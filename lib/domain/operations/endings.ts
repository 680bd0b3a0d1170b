import type { EndState } from "../../../db/vocabulary.ts";
import type { AnswerRule, Contract } from "../../base/contracts/types.ts";
import { isSuccess } from "../../base/http/message.ts";

/** What the work gave, as far as its idempotency key cares. */
export type ResultKind = "not_sent" | "uncertain" | { status: number; fromUpstream: boolean; withRetryAfter: boolean };

export interface Circumstances {
  /** By an idempotency key or by `once`. */
  keyed: boolean;
  once: boolean;
  /** The route says so, or the method is GET or HEAD. */
  retrySafe: boolean;
}

/** What a result means for its operation. */
export interface Ending {
  state: EndState;
  /** Whether the work may have run unseen. Null when this attempt was never sent, and so changes nothing about that. */
  uncertain: boolean | null;
}

/** With the error, if any, that the contract sends in place of the answer. */
export type ContractEnding = Ending & Pick<AnswerRule, "sendAs">;

/** Whether running the work again does no harm, by the route's word or by the contract's. */
export const rerunIsSafe = ({ endings }: Contract, { keyed, retrySafe }: Circumstances) =>
  retrySafe || (keyed && (endings.uncertain === "retryable" || endings.uncertain === "released"));

/** The ending that a result leads to: first by the contract, then by what the route and the call add. */
export function classify(contract: Contract, result: ResultKind, call: Circumstances): ContractEnding {
  const ending = byContract(contract, result);
  const status = typeof result === "object" ? result.status : 0;
  const { state } = ending;
  if (isSuccess(status)) return ending;

  if (!call.keyed) return state === "failed" ? ending : { ...ending, state: "released" };
  if (call.retrySafe && (state === "held" || (state === "completed" && status >= 500))) {
    return { ...ending, state: "retryable" };
  }
  const isRefusal = result === "not_sent" || (status >= 400 && status < 500);
  if (call.once && (state === "completed" || state === "failed") && !isRefusal && !rerunIsSafe(contract, call)) {
    return { ...ending, state: "held", uncertain: true };
  }
  return ending;
}

function byContract({ endings }: Contract, result: ResultKind): ContractEnding {
  if (result === "not_sent") return { state: endings.notSent, uncertain: null };
  if (result === "uncertain") return { state: endings.uncertain, uncertain: true };
  const rule = isSuccess(result.status) ? undefined : endings.answers.find((rule) => applies(rule, result));
  if (!rule) return { state: "completed", uncertain: false };
  const uncertain = rule.state === "uncertain";
  return { state: rule.state === "uncertain" ? endings.uncertain : rule.state, uncertain, sendAs: rule.sendAs };
}

const applies = (rule: AnswerRule, { status, fromUpstream, withRetryAfter }: Exclude<ResultKind, string>) =>
  rule.status.some((pattern) => pattern === status || pattern === `${Math.floor(status / 100)}xx`) &&
  (fromUpstream || !rule.fromUpstream) &&
  (withRetryAfter || !rule.withRetryAfter);
