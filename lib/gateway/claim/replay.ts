import { isLarge } from "../../../db/large-body.ts";
import type { BufferedAnswer } from "../../base/http/message.ts";
import { utf8 } from "../../base/util/bytes.ts";
import { acceptedAnswer, aroundResult } from "../../domain/jobs/document.ts";
import type { Stored } from "../../domain/operations/claim.ts";
import { readLargeBody } from "../../store/read-large.ts";
import { withChargeField } from "../charge-field.ts";
import type { CallWork } from "../work.ts";

export function replay(work: CallWork, stored: Stored): Promise<BufferedAnswer> {
  work.call.operationId = stored.operationId;
  const answer = storedAnswer(work, stored);
  return work.waiter?.deliver(answer, null) ?? answer;
}

/** The stored status, headers and bytes. Only the contract's own replay rules change any of them. */
async function storedAnswer(work: CallWork, { answer: stored, job, firstRequestId }: Stored): Promise<BufferedAnswer> {
  const { call, runtime } = work;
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
  return withChargeField(work, {
    status: rules.status !== "original" && answer.status < 300 ? rules.status : answer.status,
    headers: Object.assign({}, answer.headers, rules.headers, {
      "idempotent-replayed": "true",
      "original-request": firstRequestId,
    }),
    body,
  });
}
