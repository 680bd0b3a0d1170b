import { unansweredOperation, unclaimedOperation } from "../../../db/queries/takeovers.ts";
import type { Queries } from "../../../db/session.ts";
import type { Customer, Operation } from "../../../db/tables/index.ts";
import { SECOND } from "../../base/util/time.ts";
import { keyVerdict, leaseHasLapsed, type Verdict } from "./states.ts";
import { age, lockOperation, type StoredAnswer, storeAnswer } from "./transitions.ts";
import { type Keyless, leaveUnclaimed, markAnswered, UNCLAIMED_MS, waitFor } from "./unclaimed.ts";

/** A retry waits only for calls that came before it, or it might wait for ever. This allows for nodes' clocks. */
const ARRIVAL_MARGIN_MS = 5 * SECOND;

/** For a retry without a key: the operation that it takes over or must wait for. Undefined if it is new work. */
export async function takeOver(
  q: Queries,
  customer: Customer,
  keyless: Keyless,
  args: { requestId: string; fingerprint: string; now: number; spareLeases?: boolean },
): Promise<{ operation: Operation; verdict: Exclude<Verdict, "new"> } | undefined> {
  const { hash, count, awaited, arrivedAt } = keyless;
  const { requestId, fingerprint, now } = args;
  const last = awaited === null ? undefined : await q.operations.get(awaited);
  const operation =
    last?.waiter === requestId && last.retryHash !== null
      ? last
      : await unclaimedOperation(q, { hash, count, since: now - UNCLAIMED_MS, now });

  if (!operation) {
    const other = await unansweredOperation(q, { hash, createdBy: arrivedAt + ARRIVAL_MARGIN_MS, now });
    if (!other) return undefined;
    if (args.spareLeases || !leaseHasLapsed(other, now)) return { operation: other, verdict: "request_in_progress" };
    age(q, { customer, operation: other }, now);
    return takeOver(q, customer, keyless, args);
  }

  if (!args.spareLeases) age(q, { customer, operation }, now);
  const verdict = keyVerdict(operation, fingerprint, now);
  if (verdict === "new") {
    markAnswered(q, operation);
    return takeOver(q, customer, keyless, args);
  }
  if (verdict !== "rerun") waitFor(q, operation, keyless, requestId, now);
  if (verdict === "replay") await answerAndRelease(q, operation);
  // An error is no answer, so a further retry must find the same.
  else if (verdict !== "rerun" && verdict !== "request_in_progress") leaveUnclaimed(q, operation, now);
  return { operation, verdict };
}

export interface WaiterArgs {
  customerId: string;
  operationId: string;
  requestId: string;
}

async function lockIfWaiter(q: Queries, args: WaiterArgs): Promise<Operation | undefined> {
  const operation = (await lockOperation(q, args))?.operation;
  return operation?.waiter === args.requestId ? operation : undefined;
}

/** For an answer that no commit goes before: a stream's, or a job's 202. */
export async function beginAnswer(q: Queries, args: WaiterArgs): Promise<void> {
  const operation = await lockIfWaiter(q, args);
  if (operation) await answerAndRelease(q, operation);
}

/** A job that was held back until a caller had learnt of it may start now. */
async function answerAndRelease(q: Queries, operation: Operation): Promise<void> {
  markAnswered(q, operation);
  const job = operation.jobId ? await q.jobs.get(operation.jobId) : undefined;
  if (job?.attempts === 0 && job.runAt !== null) q.jobs.update(job, { runAt: job.createdAt });
}

/**
 * The waiter has gone without its answer. If that was during the commit, the operation was marked as answered and its
 * answer was not stored, and then `answer` puts both right.
 */
export async function stopWaiting(
  q: Queries,
  args: WaiterArgs & { hash: string; answer: StoredAnswer | null; now: number },
): Promise<void> {
  const operation = await lockIfWaiter(q, args);
  if (!operation) return;
  if (operation.retryHash === null) {
    if (operation.state !== "completed" || (operation.status === null && !args.answer)) return;
    if (operation.status === null) storeAnswer(q, operation, args.answer);
  }
  q.operations.update(operation, { retryHash: args.hash });
  leaveUnclaimed(q, operation, args.now);
}
