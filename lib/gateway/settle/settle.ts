import { Problem } from "../../base/contracts/problem.ts";
import { type BufferedAnswer, isSuccess } from "../../base/http/message.ts";
import { classify } from "../../domain/operations/endings.ts";
import type { Delivery } from "../../domain/pricing/tally.ts";
import { findChargeField } from "../charge-field.ts";
import { undoClaim } from "../claim/claim.ts";
import { logRow } from "../log-row.ts";
import { toProblem } from "../problems.ts";
import type { Answered, Result } from "../run/result.ts";
import { MAX_STORED_BYTES } from "../run/run.ts";
import type { CallWork } from "../work.ts";
import { answerFor, endingOf, errorAnswer } from "./answer.ts";
import { type Commit, commit, commitPatiently, needsCommit, toStored } from "./commit.ts";
import { commitOrInstead, effectsOf } from "./effects.ts";

const SUPERSEDED = "The call outlasted its lease, so its result was not kept and it was not charged.";

/** Commits a whole result with its log row, and only then gives the answer. */
export async function settleAndAnswer(work: CallWork, result: Result): Promise<BufferedAnswer> {
  const { runtime, call, attempt, waiter } = work;
  const finding = result.kind === "answered" ? findChargeField(work, result.answer as BufferedAnswer) : null;
  const withCharge = finding && (await finding);
  const first = toCommit(work, result, call.incoming.hungUp());
  const shown = ({ answer }: Commit) => (withCharge && isSuccess(answer.status) ? withCharge() : answer);
  call.outcome = result.kind === "answered" || result.problem.options.own ? "executed" : "error";
  if (!needsCommit(work, first)) return shown(first);

  let log = logRow(call, first.answer);
  const refusal = () => {
    const refused = refusedForRecords(work);
    call.outcome = "error";
    log = logRow(call, refused.answer);
    return refused;
  };
  try {
    const { committed, settlement } = await commitOrInstead((given) => commit(work, given, log), first, refusal);
    if (typeof settlement !== "number") return errorAnswer(work, new Problem("upstream_timeout", SUPERSEDED));
    if (needsCommit(work, committed)) call.logged = log;
    call.charged = settlement;
    const answer = shown(committed);
    return waiter?.deliver(answer, toStored(committed)) ?? answer;
  } catch (error) {
    // The caller is told at once. A keyed result is kept for its retry, and any other must cost nothing.
    const { lease } = attempt;
    if (waiter) waiter.hasLeft = true;
    const { keyed } = work;
    if (lease && keyed) call.aftermath = settleUnattended(work, result).then(() => waiter?.leave(toStored(first)));
    else if (lease) call.aftermath = undoClaim(work, { customerId: lease.customerId, scope: null, onceHash: null });
    return errorAnswer(work, toProblem(runtime, error, work.ids), !keyed && !work.retrySafe);
  }
}

/** Commits a whole result whose caller has been given another answer, or has left. */
export async function settleUnattended(work: CallWork, result: Result): Promise<void> {
  await commitOrInstead(
    (given) => commitPatiently(work, given),
    toCommit(work, result, true),
    () => refusedForRecords(work),
  );
}

function toCommit(work: CallWork, result: Result, callerHasLeft: boolean): Commit {
  const ending = endingOf(work, result);
  const answer = answerFor(work, result, ending) as BufferedAnswer;
  const body = answer.body.length <= MAX_STORED_BYTES ? answer.body : null;
  if (result.kind !== "answered") return { ending, answer, body, effects: null };
  return withEffects(work, result, { ending, answer, body, effects: null }, !body && callerHasLeft ? "lost" : "whole");
}

/** Adds a success's effects. One that leaves a keyed caller with nothing to pay for runs again instead, if that is safe. */
export function withEffects<Stream>(
  work: CallWork,
  result: Answered,
  given: Commit<Stream>,
  delivery: Delivery,
): Commit<Stream> {
  if (!isSuccess(given.answer.status)) return given;
  if (work.keyed && (delivery === "lost" || (delivery === "cut_by_backend" && !result.tally.reported))) {
    const ending = classify(work.call.api.contract, "uncertain", work);
    if (ending.state === "retryable" || ending.state === "released") return { ...given, ending };
  }
  given.effects = effectsOf(work, result, delivery);
  return given;
}

const refusedForRecords = (work: CallWork) =>
  toCommit(work, { kind: "failed", problem: new Problem("concurrent_update") }, false);
