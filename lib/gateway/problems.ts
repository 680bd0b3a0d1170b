import type { Outcome } from "../../db/vocabulary.ts";
import type { ErrorCode } from "../base/contracts/errors.ts";
import { Problem } from "../base/contracts/problem.ts";
import { type Occasion, renderProblem } from "../base/contracts/render.ts";
import { standard } from "../base/contracts/standard.ts";
import type { BufferedAnswer } from "../base/http/message.ts";
import { publicOrigin } from "../base/http/peer.ts";
import { type Reporter, reportRejection } from "../runtime/rejections.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { StoreError } from "../store/protocol.ts";
import type { Call } from "./call.ts";

/** What the caller may know of anything that was thrown. The cause goes to the log, under `ids`. */
export function toProblem(runtime: Reporter, error: unknown, ids: Record<string, string>): Problem {
  if (error instanceof Problem) return error;
  const { logger } = runtime;
  if (error instanceof StoreError && error.lasting) {
    reportRejection(runtime, "calls", ids, error);
    return new Problem("internal_error");
  }
  if (error instanceof StoreError) {
    logger.error({ ...ids, cause: error.message }, "The store failed");
    return new Problem("unavailable", undefined, { outage: error.lasting ? undefined : "store" });
  }
  logger.error({ ...ids, err: error }, "The call failed with an exception");
  return new Problem("internal_error");
}

export function answerProblem(
  runtime: Runtime,
  call: Call,
  problem: Problem,
  known?: Partial<Occasion>,
): BufferedAnswer {
  if (problem.options.outage) runtime.recentCalls.fail(problem.options.outage);
  const { config } = call;
  const referenceUrl = config.reference ? `${publicOrigin(call.incoming, config)}/reference/${call.api.name}` : null;
  const occasion = { requestId: call.id, referenceUrl, ...known };
  try {
    return renderProblem(call.api.contract, problem, occasion);
  } catch (error) {
    // A user's own envelope has a fault. The caller still gets the error, and the operation still ends.
    runtime.logger.error({ request_id: call.id, err: error }, "The contract's envelope failed");
    return renderProblem(standard, problem, occasion);
  }
}

const OUTCOMES: Partial<Record<ErrorCode, Outcome>> = {
  idempotency_key_reused: "conflict",
  request_in_progress: "in_progress",
  outcome_unknown: "outcome_unknown",
  previous_request_failed: "replayed",
  result_not_stored: "replayed",
  rate_limited: "rate_limited",
  unavailable: "error",
  internal_error: "error",
};

/** For an error that came before any work. */
export const outcomeOf = ({ kind, options }: Problem): Outcome =>
  (options.own || options.detail?.pause_id ? undefined : OUTCOMES[kind]) ?? "rejected";
