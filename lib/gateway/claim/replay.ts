import type { BufferedAnswer } from "../../base/http/message.ts";
import { acceptedAnswer } from "../../domain/jobs/document.ts";
import type { Stored } from "../../domain/operations/claim.ts";
import type { CallWork } from "../work.ts";

/** The stored status, headers and bytes. Only the contract's own replay rules change any of them. */
export async function replay(
  { call, runtime, waiter }: CallWork,
  { answer: stored, job, operationId, firstRequestId }: Stored,
): Promise<BufferedAnswer> {
  call.operationId = operationId;
  call.aftermath = waiter?.leaveIfGone(null) ?? null;
  const rules = call.api.contract.replay;
  const answer = job && rules.job === "current" ? acceptedAnswer(call.api, job, runtime.clock.now()) : stored;
  const waiting = call.ticket.take("answer_memory", answer.body.length);
  if (waiting) await waiting;
  call.outcome = "replayed";
  return {
    status: rules.status !== "original" && answer.status < 300 ? rules.status : answer.status,
    headers: Object.assign({}, answer.headers, rules.headers, {
      "idempotent-replayed": "true",
      "original-request": firstRequestId,
    }),
    body: answer.body,
  };
}
