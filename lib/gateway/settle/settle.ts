import { ERRORS } from "../../base/contracts/errors.ts";
import { Problem } from "../../base/contracts/problem.ts";
import { adviseRetry } from "../../base/contracts/render.ts";
import { type Answer, type BufferedAnswer, isSuccess } from "../../base/http/message.ts";
import { newId } from "../../base/util/ids.ts";
import { type Classified, classify, type Happened, rerunIsSafe } from "../../domain/operations/endings.ts";
import type { SettleArgs, Settlement } from "../../domain/operations/settle.ts";
import type { Effects, StoredAnswer } from "../../domain/operations/transitions.ts";
import { persist } from "../../runtime/persist.ts";
import { abandon } from "../claim/claim.ts";
import { logRow } from "../finish.ts";
import { answerProblem, toProblem } from "../problems.ts";
import { MAX_STORED_BYTES, type Result } from "../run/run.ts";
import type { Work } from "../work.ts";
import { effectsOf } from "./effects.ts";

/** The way to the caller. Only the first answer counts. */
export interface Reply {
  sent: boolean;
  send(answer: Answer): void;
  /** `final`: a retry would not help, whatever the error usually means. */
  fail(problem: Problem, final?: boolean): void;
}

const SUPERSEDED = "The call outlasted its lease, so its result was not kept and it was not charged.";

/** Commits a whole result, and only then sends it. */
export async function settle(work: Work, result: Result, reply: Reply): Promise<void> {
  const ending = endingOf(work, result);
  const answer = answerFor(work, result, ending) as BufferedAnswer;
  const effects = result.kind === "answered" && isSuccess(answer.status) ? effectsOf(work, result) : null;
  const body = answer.body.length <= MAX_STORED_BYTES ? answer.body : null;
  if (!reply.sent) work.call.outcome = result.kind === "answered" || result.problem.options.own ? "executed" : "error";

  const settlement = await commit(work, reply, { ending, answer, body, effects });
  if (settlement === "records_changed") {
    return settle(work, { kind: "failed", problem: new Problem("concurrent_update") }, reply);
  }
  if (typeof settlement !== "number") return reply.fail(new Problem("upstream_timeout", SUPERSEDED));
  work.call.charged = settlement;
  reply.send(answer);
}

export function endingOf(work: Work, result: Result): Classified {
  return classify(work.call.api.contract, happened(result), work);
}

function happened(result: Result): Happened {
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
export function answerFor(work: Work, result: Result, { state, sendAs }: Classified): Answer {
  const { runtime, call, keyed } = work;
  const { contract } = call.api;
  const final = state === "completed" || state === "failed" || state === "held";
  if (result.kind === "answered" && !sendAs) {
    if (final && result.answer.status >= 400) adviseRetry(contract, result.answer.headers, false);
    return result.answer;
  }

  const cause = result.kind === "answered" ? undefined : result.problem;
  const problem = sendAs
    ? new Problem(sendAs, cause?.options.own && cause.message, { detail: cause?.options.detail })
    : cause;
  const occasion = { keyed, rerunSafe: rerunIsSafe(contract, work), final };
  return answerProblem(runtime, call, problem as Problem, occasion);
}

interface Outcome {
  ending: Classified;
  answer: Answer;
  /** Null if it is not to be replayed: cut, or too large. */
  body: Uint8Array | null;
  effects: Effects | null;
}

/**
 * Writes an attempt's outcome. If the store fails, the caller is told at once, and the outcome is kept until the store
 * is back. Undefined if it was never written.
 */
export async function commit(work: Work, reply: Reply, outcome: Outcome): Promise<Settlement | undefined> {
  const { runtime, call, attempt, keyed } = work;
  const { store, clock } = runtime;
  const { lease } = attempt;
  const { ending, answer, effects } = outcome;
  const unclaimed = !lease && call.caller && effects && (effects.records || effects.quotas.length > 0);
  if (!lease && !unclaimed) return 0;

  const stored = keyed && ending.state === "completed" ? toStored(outcome) : null;
  const write = (now: number, log: SettleArgs["log"]) =>
    lease
      ? store.write.settle({
          customerId: lease.customerId,
          operationId: lease.operationId,
          fence: lease.fence,
          state: ending.state,
          uncertain: ending.uncertain,
          answer: stored,
          effects,
          log,
          ledgerId: call.price > 0 ? newId("led", now) : "",
          now,
        })
      : store.write.settleUnclaimed({
          customerId: call.caller?.customerId ?? "",
          effects: effects as Effects,
          log,
          now,
        });

  const log = reply.sent ? null : logRow(runtime, call, answer);
  try {
    const settlement = await write(clock.now(), log);
    if (log && typeof settlement === "number") call.logged = log;
    return settlement;
  } catch (error) {
    // A stream's caller has had the answer, key or no key, and so still pays for it.
    const stands = keyed || reply.sent;
    reply.fail(toProblem(runtime, error, work.ids), !keyed && !work.retrySafe);
    if (lease && stands) return persist(runtime, work.ids, (now) => write(now, null));
    if (lease) await abandon(work, { customerId: lease.customerId, scope: null, onceHash: null });
    return undefined;
  }
}

function toStored({ answer: { status, headers }, body }: Outcome): StoredAnswer {
  const { "set-cookie": cookies, ...kept } = headers;
  return { status, headers: cookies ? kept : headers, body };
}
