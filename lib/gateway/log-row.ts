import type { RequestRow } from "../../db/tables/index.ts";
import type { LoggedError } from "../../db/vocabulary.ts";
import type { Answer } from "../base/http/message.ts";
import { clientAddress } from "../base/http/peer.ts";
import { maskSecrets, maskTarget } from "../base/util/mask.ts";
import type { Call } from "./call.ts";

const MAX_LOGGED_CHARS = 2000;

export function logRow(call: Call, { status, error }: Pick<Answer, "status" | "error">): RequestRow {
  const { config, api, incoming } = call;
  const decision = call.takes?.refusal ?? call.decision;
  const caller = call.caller ?? call.refused;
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
