import type { RequestRow } from "../../db/tables/index.ts";
import type { LoggedError } from "../../db/vocabulary.ts";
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
import { clientAddress } from "../base/http/peer.ts";
import { asBuffer } from "../base/util/bytes.ts";
import { maskSecrets, maskTarget } from "../base/util/mask.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { addCorsHeaders } from "./admit/cors.ts";
import type { Call } from "./call.ts";

const MAX_LOGGED_CHARS = 2000;

/** Every answer passes through here: it gets what belongs to this call rather than to its operation, and is logged. */
export function finish(runtime: Runtime, call: Call, answer: Answer): Answer {
  const { api, incoming, decision, route } = call;
  const { contract } = api;
  const { headers } = answer;
  for (const name of contract.headers.requestId) headers[name] = call.id;
  if (decision) Object.assign(headers, contract.limitHeaders(decision));
  // As sent, since a call may be refused before its key is read.
  const echo = contract.headers.echoKey && incoming.headers["idempotency-key"];
  if (echo) headers["idempotency-key"] = echo;
  const { retryAfter } = contract.headers;
  if (retryAfter !== "any" && !retryAfter.includes(answer.status)) delete headers["retry-after"];

  if (isBuffered(answer)) {
    if (route?.price !== undefined && call.caller) showCharge(call, answer);
    // The length of a HEAD or a 304 is that of a body which is not there.
    const describesOther = isBodiless(answer.status) || (incoming.method === "HEAD" && answer.body.length === 0);
    if (!describesOther) headers["content-length"] = `${answer.body.length}`;
  }
  if (api.cors) addCorsHeaders(call, headers);

  const row = call.logged ?? logRow(runtime, call, answer);
  runtime.log.record(row, decision, call.logged !== null);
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
  // JSON's structure is all ASCII, so read as Latin-1 the other values keep their very bytes.
  const field = Buffer.from(chargeField).toString("latin1");
  answer.body = Buffer.from(setMember(asBuffer(answer.body).toString("latin1"), field, `${charged}`), "latin1");
}

export function logRow({ config }: Runtime, call: Call, { status, error }: Answer): RequestRow {
  const { api, incoming, caller, decision } = call;
  const target = api.mount + call.path + call.search;
  return {
    id: call.id,
    at: call.at,
    api: api.mounted ? api.name : null,
    customerId: caller?.customerId ?? null,
    apiKeyId: caller?.apiKeyId ?? null,
    address: clientAddress(incoming, config),
    method: incoming.method,
    target: loggableText(call, target),
    route: call.route?.name ?? null,
    status,
    outcome: call.outcome,
    durationMs: Math.round(performance.now() - call.began),
    key: call.key,
    operationId: call.operationId,
    price: call.price,
    pool: decision?.rule.pool ?? null,
    poolLimit: decision?.rule.limit ?? null,
    poolUsed: decision?.used ?? null,
    error: error ? loggable(call, error) : null,
    diff: call.diff,
  };
}

/** For a target, and for an error's message, which may quote it. */
const loggableText = ({ secret }: Call, text: string) =>
  maskTarget(secret ? text.replaceAll(secret, "…") : text).slice(0, MAX_LOGGED_CHARS);

/** A handler may put anything in an error, and the log keeps it for weeks. */
function loggable(call: Call, { code, message, detail }: LoggedError): LoggedError {
  const fits = detail && JSON.stringify(detail).length <= MAX_LOGGED_CHARS;
  return {
    code,
    message: loggableText(call, message),
    ...(fits && { detail: maskSecrets(detail) as typeof detail }),
  };
}
