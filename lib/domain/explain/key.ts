import { timeOfId } from "../../base/util/ids.ts";
import { isBound } from "../operations/states.ts";
import { type Facts, isJobRoute } from "./facts.ts";
import { when } from "./words.ts";

/** Why an idempotency key no longer leads to its operation. Undefined while it does, or if there was none. */
export function keyEnding(facts: Facts) {
  const { request, operation, api, now } = facts;
  if (operation) {
    if (operation.key === null || isBound(operation, now)) return undefined;
    if (operation.expiresAt <= now) return "expired";
    return operation.hasRequest ? "taken_over" : "purged";
  }
  if (!request?.operationId || request.key === null) return undefined;
  // The sweeper has deleted the operation. Only a purge makes it do that before the key's time is up.
  const ttlMs = isJobRoute(facts) ? api.contract.ms.jobTtl : api.contract.ms.ttl;
  return (timeOfId(request.operationId) ?? 0) + ttlMs <= now ? "expired" : "purged";
}

const KEY_ENDINGS = {
  expired: "The idempotency key has since expired, so a retry would run as a new operation.",
  purged: "An operator has since purged the idempotency key, so a retry would run as a new operation.",
  taken_over: "The idempotency key was left free, and a later request has used it.",
};

export function keyEndingInWords(facts: Facts): string | undefined {
  const ending = keyEnding(facts);
  return ending && KEY_ENDINGS[ending];
}

/** The request that first used the idempotency key. */
export function firstRequestId({ request, operation }: Pick<Facts, "request" | "operation">): string | null {
  const logged = request?.error?.detail?.original_request_id;
  return operation?.firstRequestId ?? (typeof logged === "string" ? logged : null);
}

export function firstUse(facts: Facts): string {
  const time = timeOfId(firstRequestId(facts) ?? facts.request?.operationId ?? "");
  return time === undefined ? "earlier" : when(time);
}
