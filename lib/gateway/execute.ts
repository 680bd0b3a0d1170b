import type { Readable } from "node:stream";
import { Problem } from "../base/contracts/problem.ts";
import { type Answer, isBuffered } from "../base/http/message.ts";
import { Countdown } from "../runtime/shares/countdown.ts";
import { MAX_KEPT_REQUEST_BYTES } from "./claim/compare.ts";
import type { Answered, Result } from "./run/result.ts";
import { run } from "./run/run.ts";
import { endingOf, errorAnswer } from "./settle/answer.ts";
import { settleAndAnswer, settleUnattended } from "./settle/settle.ts";
import { relay, relayUnattended, type Streamed } from "./settle/stream.ts";
import type { CallWork } from "./work.ts";

/** Runs the work and settles it. What is left to do once the answer has been returned is the call's aftermath. */
export async function execute(work: CallWork): Promise<Answer> {
  const { runtime, call, attempt, waiter } = work;
  runtime.attempts.add(attempt);
  try {
    waiter?.watch();
    const running = run(work);
    const result = await withinTimeout(work, running);
    if (!result) {
      void waiter?.leave();
      call.aftermath = settleLate(work, running);
      return errorAnswer(work, new Problem("upstream_timeout"));
    }
    if (waiter && (endingOf(work, result).uncertain || (await waiter.isGone()))) waiter.hasLeft = true;
    return isRelayed(work, result) ? relay(work, result) : await settleAndAnswer(work, result);
  } finally {
    if (!call.aftermath) retire(work);
    else {
      call.aftermath = call.aftermath
        .catch((err) => runtime.logger.error({ ...work.ids, err }, "A call failed after its answer had left"))
        .then(() => retire(work));
    }
  }
}

/** Undefined if time is up for a call that a retry could find, which goes on. Any other is aborted, and so gives a result. */
function withinTimeout(work: CallWork, running: Promise<Result>): Promise<Result | undefined> {
  return new Promise((resolve, reject) => {
    const timer = new Countdown(work.request.ticket, work.route.timeoutMs, () =>
      work.keyed || work.waiter ? resolve(undefined) : work.attempt.abort("timeout"),
    );
    running.then((result) => {
      timer.stop();
      resolve(result);
    }, reject);
  });
}

/** The work gets as long again once its caller has been told, so that a late answer is there for the retry. */
async function settleLate(work: CallWork, running: Promise<Result>): Promise<void> {
  const timer = new Countdown(work.request.ticket, work.route.timeoutMs, () => work.attempt.abort("timeout"));
  const result = await running.finally(() => timer.stop());
  await (isRelayed(work, result) ? relayUnattended(work, result) : settleUnattended(work, result));
}

/** Whether a body is passed on as it arrives. One that the contract replaces by an error is closed here. */
function isRelayed(work: CallWork, result: Result): result is Answered & { answer: Streamed } {
  if (result.kind !== "answered" || isBuffered(result.answer)) return false;
  if (!endingOf(work, result).sendAs) return true;
  (result.answer.body as Readable).destroy();
  return false;
}

function retire(work: CallWork): void {
  const { runtime, attempt } = work;
  if (work.route.recover) dropLargeRequest(work);
  runtime.attempts.delete(attempt);
  attempt.retire();
}

/** A large body was stored only for `recover`. If the store fails now, it goes with its key. */
function dropLargeRequest({ runtime: { store, clock }, call: { caller, operationId }, input }: CallWork): void {
  if (!caller || !operationId || input.bytes.length <= MAX_KEPT_REQUEST_BYTES) return;
  store.write.dropRequestUnlessHeld({ customerId: caller.customerId, operationId, now: clock.now() }).catch(() => {});
}
