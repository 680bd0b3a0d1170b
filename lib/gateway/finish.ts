import { type Answer, isBodiless, isBuffered } from "../base/http/message.ts";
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
    if (route && isPriced(route) && call.caller) headers["x-credits-charged"] = `${call.charged}`;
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
