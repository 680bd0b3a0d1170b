import { nearestCode } from "../../base/contracts/errors.ts";
import { Problem } from "../../base/contracts/problem.ts";
import { isBuffered, isSuccess, mediaType } from "../../base/http/message.ts";
import { retryAfterMs } from "../../base/http/retry-after.ts";
import { utf8 } from "../../base/util/bytes.ts";
import { formatSize, KIB } from "../../base/util/units.ts";
import type { AttemptEnding } from "../../domain/jobs/endings.ts";
import type { Failure } from "../../domain/jobs/lifecycle.ts";
import { showBody } from "../../domain/log/bodies.ts";
import type { Result } from "../../gateway/run/result.ts";
import { MAX_STORED_BYTES } from "../../gateway/run/run.ts";
import { effectsOf } from "../../gateway/settle/effects.ts";
import type { Work } from "../../gateway/work.ts";

/** A backend that sends one of these may well succeed later. Any other 4xx would only come again. */
const PASSING_REFUSALS = [408, 425, 429];
const MAX_QUOTED_BYTES = 16 * KIB;
/** Of a 5xx, for each attempt. */
const MAX_KEPT_CHARS = 2000;

/** The same type, message and detail as the caller would have got without a job. */
export function failureOf({ kind, message, options: { own, detail, fields } }: Problem): Failure {
  const about = fields ? { fields } : detail;
  return { error: { type: own?.code ?? kind, message, ...(about && { detail: about }) }, final: false };
}

/** What the work's result means for its job. */
export async function endingOf(work: Work, result: Result): Promise<AttemptEnding> {
  if (result.kind !== "answered") {
    const { problem } = result;
    return problem.options.own?.code === "internal_error" ? fault(work, problem.message) : failureOf(problem);
  }
  const { answer, fromUpstream } = result;
  if (!isBuffered(answer) || answer.body.length > MAX_STORED_BYTES) {
    work.attempt.abort("superseded");
    const message = `The result is larger than ${formatSize(MAX_STORED_BYTES)}.`;
    return { error: { type: "result_not_stored", message }, final: true };
  }
  const { status } = answer;
  const content = { bytes: answer.body, type: mediaType(answer.headers) };
  const asJson = () => work.runtime.bodyThread.performSurely(work.request.ticket, "asJson", content);
  if (isSuccess(status)) return { result: await asJson(), effects: effectsOf(work, result) };

  const message = `The work ended with status ${status}.`;
  const waitMs = retryAfterMs(answer.headers, work.runtime.clock.now());
  if (status < 400 || status >= 500) {
    // Such an answer's body may tell of the backend, so only operators get it.
    const said = showBody(answer.body.subarray(0, MAX_QUOTED_BYTES), answer.headers)?.text.slice(0, MAX_KEPT_CHARS);
    if (!fromUpstream) return { ...fault(work, message), waitMs, answer: said };
    work.runtime.logger.warn({ ...work.ids, status }, "The upstream failed a job's attempt");
    return { error: { type: "upstream_failed", message, detail: { status } }, final: false, waitMs, answer: said };
  }
  const body = answer.body.length <= MAX_QUOTED_BYTES ? { body: JSON.parse(utf8(await asJson())) } : undefined;
  return {
    error: { type: status === 408 ? "timeout" : nearestCode(status, ""), message, detail: { status, ...body } },
    final: fromUpstream && !PASSING_REFUSALS.includes(status),
    waitMs,
  };
}

/** An `internal_error` says nothing to the customer. Its cause goes to the log, under the job's ID. */
function fault({ runtime, ids }: Work, cause: string): Failure {
  runtime.logger.error({ ...ids, cause }, "A job's attempt failed");
  return failureOf(new Problem("internal_error"));
}
