import { isLarge } from "../../../db/large-body.ts";
import type { BufferedAnswer } from "../../base/http/message.ts";
import { utf8 } from "../../base/util/bytes.ts";
import { acceptedAnswer, aroundResult } from "../../domain/jobs/document.ts";
import type { Stored } from "../../domain/operations/claim.ts";
import { readLargeBody } from "../../store/read-large.ts";
import type { CallWork } from "../work.ts";

/** The stored status, headers and bytes. Only the contract's own replay rules change any of them. */
export async function replay(
  { call, runtime, waiter }: CallWork,
  { answer: stored, job, operationId, firstRequestId }: Stored,
): Promise<BufferedAnswer> {
  call.operationId = operationId;
  call.aftermath = waiter?.leaveIfGone(null) ?? null;
  const rules = call.api.contract.replay;
  const current = job && rules.job === "current" ? acceptedAnswer(call.api, job, runtime.clock.now()) : null;
  const answer = current ?? stored;
  const kept = (current && job?.largeResult) ?? answer.body;
  const waiting = call.ticket.take("answer_memory", kept.length);
  if (waiting) await waiting;
  const customerId = call.caller?.customerId ?? "";
  const body = isLarge(kept)
    ? await readLargeBody(runtime.store, {
        customerId,
        body: kept,
        around: current ? aroundResult(utf8(current.body)) : undefined,
      })
    : kept;
  call.outcome = "replayed";
  return {
    status: rules.status !== "original" && answer.status < 300 ? rules.status : answer.status,
    headers: Object.assign({}, answer.headers, rules.headers, {
      "idempotent-replayed": "true",
      "original-request": firstRequestId,
    }),
    body,
  };
}
