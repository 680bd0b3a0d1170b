import { isUtf8 } from "node:buffer";
import type { JobError } from "../../db/tables/operations.ts";
import { nearestCode } from "../contracts/errors.ts";
import type { Problem } from "../contracts/problem.ts";
import { type Call, newCall } from "../gateway/call.ts";
import { effectsOf } from "../gateway/effects.ts";
import { validateInput } from "../gateway/input.ts";
import { MAX_STORED_BYTES, type Result, run } from "../gateway/run.ts";
import { Work } from "../gateway/work.ts";
import { type BufferedAnswer, isBuffered, isJsonType, isSuccess, mediaType } from "../http/message.ts";
import { parseTarget } from "../http/paths.ts";
import type { Attempt } from "../operations/attempt.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Store } from "../store/store.ts";
import { asBuffer, EMPTY, utf8 } from "../util/bytes.ts";
import { formatDuration, formatSize } from "../util/units.ts";
import type { AttemptEnding, JobLease } from "./commands.ts";

export type StartedJob = NonNullable<Awaited<ReturnType<Store["write"]["startJob"]>>>;

/** A backend that sends one of these may well succeed later. Any other 4xx would only come again. */
const PASSING_REFUSALS = [408, 425, 429];

const finalFailure = (type: string, message: string): AttemptEnding => ({ error: { type, message }, final: true });

export const errorOf = ({ kind, message, options }: Problem): JobError => ({
  type: options.own?.code ?? kind,
  message,
  ...(options.detail && { detail: options.detail }),
});

/** Runs a job's stored request as the gateway would have run it, and says how the attempt ended. */
export async function runAttempt(
  runtime: Runtime,
  { job, customer, request, requestId }: StartedJob,
  attempt: Attempt,
  lease: JobLease,
): Promise<AttemptEnding> {
  const api = runtime.apis.find(({ name }) => name === job.api);
  const target = parseTarget(request?.target ?? "/");
  const match = request && api?.router.find(request.method, target.path);
  if (!api || !request || !match?.route.job || match.route.name !== job.route) {
    return finalFailure("not_found", "This job's route is no longer offered. Nothing was charged.");
  }

  const { route } = match;
  const { timeoutMs } = match.route.job;
  const incoming = { ...request, address: null, secure: false, ...request.peer, body: null, hungUp: () => false };
  const call: Call = { ...newCall(requestId, runtime.clock.now(), incoming, api, target), ...match };
  call.caller = await runtime.directory.callerFor(api, customer, { apiKeyId: null, user: job.user });
  const input = await validateInput(call, route, asBuffer(request.body ?? EMPTY));
  const work = new Work(runtime, call, route, input, attempt);
  work.job = { id: job.id, onProgress: progressReporter(runtime, lease) };

  const timer = setTimeout(() => attempt.abort("timeout"), timeoutMs);
  attempt.interruptible = route.retrySafe === true;
  const result = await run(work).finally(() => clearTimeout(timer));
  if (result.kind === "answered" || !attempt.aborted) return endingOf(work, result);
  if (attempt.aborted !== "timeout") return "interrupted";
  return {
    error: { type: "timeout", message: `The attempt took longer than ${formatDuration(timeoutMs)}.` },
    final: false,
  };
}

function endingOf(work: Work, result: Result): AttemptEnding {
  if (result.kind !== "answered") return { error: errorOf(result.problem), final: false };
  const { answer, fromUpstream } = result;
  if (!isBuffered(answer)) {
    work.attempt.abort("superseded");
    return finalFailure("result_not_stored", `The result is larger than ${formatSize(MAX_STORED_BYTES)}.`);
  }
  if (isSuccess(answer.status)) return { result: resultJson(answer), effects: effectsOf(work, result) };

  const { status } = answer;
  const refused = status >= 400 && status < 500;
  // A refusal is meant for the customer, as it would be without a job. A failure's body may tell of the backend.
  const body = refused && answer.body.length <= 16_384 ? { body: JSON.parse(resultJson(answer)) } : undefined;
  const type = refused ? nearestCode(status, "") : fromUpstream ? "upstream_failed" : "internal_error";
  return {
    error: { type, message: `The work ended with status ${status}.`, detail: { status, ...body } },
    final: fromUpstream && refused && !PASSING_REFUSALS.includes(status),
  };
}

/** JSON as it is, other text as a string, and bytes in base 64. */
function resultJson({ headers, body }: BufferedAnswer): string {
  if (body.length === 0) return "null";
  if (!isUtf8(body))
    return JSON.stringify({ content_type: mediaType(headers), base64: asBuffer(body).toString("base64") });
  const text = utf8(body);
  return isJsonType(mediaType(headers)) && isJson(text.trim()) ? text.trim() : JSON.stringify(text);
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** One write at a time, always of the latest figure, however often the handler reports. */
function progressReporter({ store }: Runtime, lease: JobLease) {
  let latest: { pct: number; step: string } | undefined;
  let writing = false;
  return async (pct: number, step = "running") => {
    latest = { pct: Math.min(100, Math.max(0, Number(pct) || 0)), step: String(step).slice(0, 200) };
    if (writing) return;
    writing = true;
    while (latest) {
      const progress = latest;
      latest = undefined;
      // Progress is a courtesy. If the store is down, settling will say so.
      await store.write.reportProgress({ ...lease, progress }).catch(() => {});
    }
    writing = false;
  };
}
