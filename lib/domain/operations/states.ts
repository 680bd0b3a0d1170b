import type { Operation } from "../../../db/tables/index.ts";
import type { OperationState } from "../../../db/vocabulary.ts";
import { isSuccess } from "../../base/http/message.ts";

/** What a call gets from the operation that it finds. A `rerun` keeps that operation's ID. */
export type Verdict =
  | "new"
  | "rerun"
  | "replay"
  | "idempotency_key_reused"
  | "request_in_progress"
  | "previous_request_failed"
  | "outcome_unknown";

const FOR_SAME_REQUEST = {
  running: "request_in_progress",
  completed: "replay",
  failed: "previous_request_failed",
  held: "outcome_unknown",
  retryable: "rerun",
} as const satisfies Record<Exclude<OperationState, "released">, Verdict>;

/** A hold under an idempotency key stands past the key's expiry, for the same request. */
export const outlastsKey = ({ state, scopeHash }: Pick<Operation, "state" | "scopeHash">) =>
  state === "held" && scopeHash !== null;

/** The half of a request's SHA-256 that is stored. */
export const keptFingerprint = (fingerprint: string) => fingerprint.slice(0, 32);

/** For a call that finds an operation under its idempotency key. */
export function keyVerdict(operation: Operation, fingerprint: string, now: number): Verdict {
  const sameRequest = operation.fingerprint === keptFingerprint(fingerprint);
  if (outlastsKey(operation) && sameRequest) return "outcome_unknown";
  if (keyHasExpired(operation, now)) return "new";
  if (operation.state === "released") return operation.uncertain && sameRequest ? "rerun" : "new";
  return sameRequest ? FOR_SAME_REQUEST[operation.state] : "idempotency_key_reused";
}

/** For a call that finds another operation under its `once` value. */
export function onceVerdict(operation: Operation, fingerprint: string): Verdict {
  const { state } = operation;
  if (state !== "released" && keepsOnce(operation)) return FOR_SAME_REQUEST[state];
  const mayHaveRun = state === "retryable" || (state === "released" && operation.uncertain);
  return mayHaveRun && operation.fingerprint === keptFingerprint(fingerprint) ? "rerun" : "new";
}

export const keepsOnce = ({ state, status }: Pick<Operation, "state" | "status">) =>
  state === "running" || state === "held" || (state === "completed" && isSuccess(status ?? 0));

/** Running, or a job that has not ended. */
export const isUnfinished = ({ state, jobId, reserved }: Pick<Operation, "state" | "jobId" | "reserved">) =>
  state === "running" || (jobId !== null && reserved !== null);

type Lifetime = Pick<Operation, "state" | "jobId" | "reserved" | "expiresAt">;

const keyHasExpired = (operation: Lifetime, now: number) => operation.expiresAt <= now && !isUnfinished(operation);

/** Whether an idempotency key or a `once` value still leads to it: neither purged, nor expired, nor taken over. */
export function isBound(operation: Lifetime & Pick<Operation, "scopeHash" | "onceHash" | "keepUntil">, now: number) {
  const { scopeHash, onceHash, keepUntil } = operation;
  if (outlastsKey(operation) || (onceHash !== null && keepUntil === null)) return true;
  return (scopeHash !== null || onceHash !== null) && !keyHasExpired(operation, now);
}

export const leaseHasLapsed = ({ leaseUntil }: Operation, now: number) => leaseUntil !== null && leaseUntil <= now;
