import type { Readable } from "node:stream";
import { ERRORS } from "../../base/contracts/errors.ts";
import { Problem } from "../../base/contracts/problem.ts";
import { adviseRetry } from "../../base/contracts/render.ts";
import type { Answer, BufferedAnswer } from "../../base/http/message.ts";
import { type ContractEnding, classify, type ResultKind, rerunIsSafe } from "../../domain/operations/endings.ts";
import { answerProblem } from "../problems.ts";
import type { Result } from "../run/result.ts";
import type { CallWork } from "../work.ts";

export const endingOf = (work: CallWork, result: Result): ContractEnding =>
  classify(work.call.api.contract, kindOf(result), work);

function kindOf(result: Result): ResultKind {
  if (result.kind === "answered") {
    const { status, headers } = result.answer;
    return { status, fromUpstream: result.fromUpstream, withRetryAfter: "retry-after" in headers };
  }
  if (result.kind !== "failed") return result.kind;
  // These two are no refusals, whatever their status: the handler ran, and may have had other effects.
  const { kind, options } = result.problem;
  const likeAnyFault = kind === "concurrent_update" || kind === "unavailable";
  return {
    status: options.own?.status ?? (likeAnyFault ? 500 : ERRORS[kind].status),
    fromUpstream: false,
    withRetryAfter: false,
  };
}

/** What the caller gets: the work's own answer, or an error in the contract's words. */
export function answerFor(work: CallWork, result: Result, { state, sendAs }: ContractEnding): Answer<Readable> {
  const final = state === "completed" || state === "failed" || (state === "held" && !work.route.recover);
  if (result.kind !== "answered") {
    const { message, options } = result.problem;
    const respelt = sendAs && new Problem(sendAs, options.own && message, { detail: options.detail });
    return render(work, respelt ?? result.problem, final);
  }
  if (sendAs) return render(work, new Problem(sendAs), final);
  if (final && result.answer.status >= 400) adviseRetry(work.call.api.contract, result.answer.headers, false);
  else if (!final && state === "held") adviseRetry(work.call.api.contract, result.answer.headers, true);
  return result.answer;
}

/** For a caller who cannot be given the work's result. `final`: a retry would not help, whatever the error. */
export function errorAnswer(work: CallWork, problem: Problem, final = false): BufferedAnswer {
  work.call.outcome = "error";
  return render(work, problem, final);
}

function render(work: CallWork, problem: Problem, final: boolean): BufferedAnswer {
  const { runtime, call, keyed } = work;
  // With `recover`, a retry gets the answer, or runs once it is known that the work has not.
  const rerunSafe = rerunIsSafe(call.api.contract, work) || (keyed && work.route.recover !== undefined);
  return answerProblem(runtime, call, problem, { keyed, rerunSafe, final });
}
