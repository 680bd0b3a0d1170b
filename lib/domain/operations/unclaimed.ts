// An SDK that sends no idempotency key says only how often it has retried. Its call is an operation all the same, and
// one request at a time, its waiter, is owed the answer. When the waiter goes without one, the operation is unclaimed,
// and a retry may take it over. `retryHash` is cleared once the answer has begun, and then no retry can find it.
import type { Queries } from "../../../db/session.ts";
import type { Operation } from "../../../db/tables/index.ts";
import { MINUTE, SECOND } from "../../base/util/time.ts";

export const UNCLAIMED_MS = 2 * MINUTE;
/** A waiter that holds no lease must ask again within this time, or else its node is taken to have died. */
const WAITER_MS = 10 * SECOND;

/** A call that has a retry count in place of an idempotency key. */
export interface Keyless {
  /** Of its credential and its fingerprint. */
  hash: string;
  /** 0 for a first attempt. */
  count: number;
  arrivedAt: number;
  /** The operation that it was last told to wait for. */
  awaited: string | null;
}

/** For the request that has just claimed it. A job has no lease that would tell whether that request's node is alive. */
export function runFor(q: Queries, operation: Operation, { hash, count }: Keyless, now: number): void {
  const waitsUntil = operation.jobId ? now + WAITER_MS : null;
  q.operations.update(operation, { retryHash: hash, retryCount: count, waiter: operation.requestId, waitsUntil });
}

/** For a waiter that does not run the work. */
export function waitFor(q: Queries, operation: Operation, { count }: Keyless, requestId: string, now: number): void {
  const isRecent = operation.waiter === requestId && (operation.waitsUntil ?? 0) > now + WAITER_MS / 2;
  if (!isRecent) q.operations.update(operation, { retryCount: count, waiter: requestId, waitsUntil: now + WAITER_MS });
}

export function leaveUnclaimed(q: Queries, operation: Operation, now: number): void {
  q.operations.update(operation, { waiter: null, waitsUntil: now });
}

/** The answer has begun. From here on it is a call without a key like any other, which is never held. */
export function markAnswered(q: Queries, operation: Operation): void {
  q.operations.update(operation, { retryHash: null });
  if (operation.state === "running" && !operation.onceHash) q.operations.update(operation, { onLapse: "released" });
}

/** After an attempt that ended before its answer had begun. */
export function endUnanswered(q: Queries, operation: Operation, now: number): void {
  const { state, uncertain, waiter, requestId, onceHash } = operation;
  if (state === "released" && !uncertain) markAnswered(q, operation);
  else if (waiter === requestId || (waiter === null && uncertain)) leaveUnclaimed(q, operation, now);
  // No key will ever lead an operator's decision back to the caller, so a longer hold would help nobody.
  if (state === "held" && !onceHash) {
    q.operations.update(operation, { expiresAt: now + UNCLAIMED_MS, keepUntil: now + UNCLAIMED_MS });
  }
}
