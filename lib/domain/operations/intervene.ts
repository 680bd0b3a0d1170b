import type { Queries } from "../../../db/session.ts";
import { restartLifetime } from "./holds.ts";
import { isUnfinished } from "./states.ts";
import { age, end, type Locked, type StoredAnswer, succeed } from "./transitions.ts";

/** What an operator knows of a held operation: that it is safe to run again, or how it ended. */
export type Resolution = { state: "retryable" } | { state: "completed"; answer: StoredAnswer; charge: boolean };

/** False if the operation is not held. With `charge`, it takes the reservation: the price and the quota. */
export async function resolve(q: Queries, locked: Locked, resolution: Resolution, now: number): Promise<boolean> {
  age(q, locked, now);
  if (locked.operation.state !== "held") return false;
  restartLifetime(q, locked.customer, locked.operation, now);
  const completed = resolution.state === "completed";
  if (completed && resolution.charge) await succeed(q, locked, { charge: null, quotas: [], records: null }, now);
  end(q, locked, { state: resolution.state, uncertain: !completed, answer: completed ? resolution.answer : null }, now);
  q.operations.update(locked.operation, { resolvedAt: now });
  return true;
}

/**
 * Frees an operation's idempotency key and `once` value, and drops its bodies. False if it is running, held or an
 * unfinished job, since its reservation must end first.
 */
export function purge(q: Queries, locked: Locked, now: number): boolean {
  const { operation } = locked;
  age(q, locked, now);
  if (isUnfinished(operation) || operation.state === "held") return false;
  q.operations.update(operation, {
    scopeHash: null,
    onceHash: null,
    request: null,
    requestBody: null,
    answerHeaders: null,
    answerBody: null,
    // A job can still be polled until its own time is up.
    keepUntil: operation.jobId ? operation.keepUntil : now,
  });
  return true;
}
