import type { Readable } from "node:stream";
import { Problem } from "../../base/contracts/problem.ts";
import { type Answer, isBuffered } from "../../base/http/message.ts";
import { rerunIsSafe } from "../../domain/operations/endings.ts";
import { answerProblem } from "../problems.ts";
import { type Reply, settle } from "../settle/settle.ts";
import { relay } from "../settle/stream.ts";
import type { Work } from "../work.ts";
import { run } from "./run.ts";

/** Runs the work and settles it. The answer may leave before that is over, and then the rest is the call's aftermath. */
export function execute(work: Work): Promise<Answer> {
  return new Promise((resolve, reject) => {
    const reply: Reply = {
      sent: false,
      send(answer) {
        reply.sent = true;
        resolve(answer);
      },
      fail(problem, final = false) {
        if (reply.sent) return;
        const { runtime, call, keyed } = work;
        call.outcome = "error";
        reply.send(
          answerProblem(runtime, call, problem, { keyed, rerunSafe: rerunIsSafe(call.api.contract, work), final }),
        );
      },
    };
    work.call.aftermath = perform(work, reply).catch((error) => {
      if (!reply.sent) return reject(error);
      work.runtime.logger.error({ ...work.ids, err: error }, "A call failed after its answer had left");
    });
  });
}

async function perform(work: Work, reply: Reply): Promise<void> {
  const { runtime, attempt, route } = work;
  // A keyed call gets as long again once its caller has been told, so that a late answer is there for the retry.
  const timer = setTimeout(() => {
    if (!work.keyed || reply.sent) return attempt.abort("timeout");
    reply.fail(new Problem("upstream_timeout"));
    timer.refresh();
  }, route.timeoutMs);

  runtime.attempts.add(attempt);
  try {
    const result = await run(work);
    clearTimeout(timer);
    if (result.kind !== "answered" || isBuffered(result.answer)) await settle(work, result, reply);
    else await relay(work, result, result.answer.body as Readable, reply);
  } finally {
    clearTimeout(timer);
    runtime.attempts.delete(attempt);
    attempt.retire();
  }
}
