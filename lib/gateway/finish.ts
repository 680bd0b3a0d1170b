import { setMember } from "../base/http/json-text.ts";
import {
  type Answer,
  type BufferedAnswer,
  isBodiless,
  isBuffered,
  isJsonType,
  isSuccess,
  mediaType,
} from "../base/http/message.ts";
import { disownBytes } from "../base/http/validators.ts";
import { asBuffer } from "../base/util/bytes.ts";
import { isPriced } from "../domain/pricing/quote.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { addCorsBesideBackend, addCorsHeaders, isPreflight } from "./admit/cors.ts";
import { keepPrivate } from "./caching.ts";
import type { Call } from "./call.ts";
import { logRow } from "./log-row.ts";

/** Every answer passes through here: it gets what belongs to this call rather than to its operation, and is logged. */
export function finish(runtime: Runtime, call: Call, answer: Answer): Answer {
  const { api, incoming, decision, route } = call;
  const { contract } = api;
  const { headers } = answer;
  for (const name of contract.headers.requestId) headers[name] = call.id;
  if (call.takes) call.takes.finish(runtime, call, headers);
  else if (decision) Object.assign(headers, contract.limitHeaders(decision));
  // As sent, since a call may be refused before its key is read.
  const echo = contract.headers.echoKey && incoming.headers["idempotency-key"];
  if (echo) headers["idempotency-key"] = echo;
  const { retryAfter } = contract.headers;
  if (retryAfter !== "any" && !retryAfter.includes(answer.status)) delete headers["retry-after"];

  if (isBuffered(answer)) {
    if (route && isPriced(route) && call.caller) showCharge(call, answer);
    // The length of a HEAD or a 304 is that of a body which is not there.
    const describesOther = isBodiless(answer.status) || (incoming.method === "HEAD" && answer.body.length === 0);
    if (!describesOther) headers["content-length"] = `${answer.body.length}`;
  }
  // A backend that gives these a length would leave a client waiting for bytes that never come.
  if (answer.status === 204) delete headers["content-length"];
  else if (answer.status === 205) headers["content-length"] = "0";
  if (route?.builtin) headers["cache-control"] = "no-store";
  if (!route?.public && !isPreflight(call)) keepPrivate(headers, api.varies);
  if (api.cors) addCorsHeaders(call, headers);
  else if (api.backend && incoming.headers.origin) addCorsBesideBackend(call, answer);

  const row = call.logged ?? logRow(call, answer);
  // A row that was committed with the result was made before that commit, which the caller has waited for too.
  if (call.logged) row.durationMs = Math.round(performance.now() - call.began);
  const { body } = answer;
  if (body instanceof Uint8Array) runtime.log.record(row, decision, call.logged !== null);
  else
    void runtime.log.recordStream(
      row,
      decision,
      Promise.resolve(call.aftermath).then(() => body.fault ?? row),
    );
  if (runtime.logger.isLevelEnabled("debug")) {
    const { method, target, status, outcome, durationMs } = row;
    runtime.logger.debug({ request_id: call.id, status, outcome, duration_ms: durationMs }, `${method} ${target}`);
  }
  return answer;
}

function showCharge({ api, charged }: Call, answer: BufferedAnswer): void {
  const { chargeField } = api.contract.replay;
  answer.headers["x-credits-charged"] = `${charged}`;
  if (chargeField === null || !isSuccess(answer.status) || !isJsonType(mediaType(answer.headers))) return;
  // A range, or no body at all, describes the backend's bytes.
  if (answer.status === 206 || answer.body.length === 0) return;
  disownBytes(answer.headers);
  // JSON's structure is all ASCII, so read as Latin-1 the other values keep their very bytes.
  const field = Buffer.from(chargeField).toString("latin1");
  answer.body = Buffer.from(setMember(asBuffer(answer.body).toString("latin1"), field, `${charged}`), "latin1");
}
