import { operationByOnce } from "../../../db/queries/operations.ts";
import type { Queries } from "../../../db/session.ts";
import type { RequestRow } from "../../../db/tables/index.ts";
import { refundInFull } from "../billing/charges.ts";
import { changeActiveQuota, quotasUsed } from "../billing/quotas.ts";
import { cancel, lockJob } from "../jobs/lifecycle.ts";
import { commitRecords } from "../records/commit.ts";
import type { ClaimArgs } from "./claim.ts";
import {
  type CallLog,
  type Effects,
  end,
  type Lease,
  lockIfCurrent,
  lockOperation,
  logCall,
  type StoredEnding,
  succeed,
} from "./transitions.ts";
import { markAnswered } from "./unclaimed.ts";

export interface SettleArgs extends Lease, StoredEnding {
  now: number;
  /** Only a success has them. */
  effects: Effects | null;
  log: CallLog | null;
  /** Its caller has a retry count in place of a key, and is there to get the answer. */
  answered?: boolean;
}

/** What was charged; or why nothing was written. */
export type Settlement = number | "stale" | "records_changed";

/** Commits an attempt's result, charge, quota, records and log row together. */
export async function settle(q: Queries, args: SettleArgs): Promise<Settlement> {
  const locked = await lockIfCurrent(q, args);
  if (!locked) return "stale";
  const charged = args.effects ? await succeed(q, locked, args.effects, args.now) : 0;
  if (charged === null) return "records_changed";
  if (args.answered) markAnswered(q, locked.operation);
  end(q, locked, args, args.now);
  if (args.log) logCall(q, locked.operation, args.log);
  return charged;
}

/** Commits the effects of a success that needed no claim, and so has no operation. */
export async function commitEffects(
  q: Queries,
  args: { customerId: string; effects: Effects; log: RequestRow | null; now: number },
): Promise<Settlement> {
  const { records, quotas } = args.effects;
  const customer = await q.customers.get(args.customerId);
  if (!customer) return "stale";
  if (records && !(await commitRecords(q, customer.id, records))) return "records_changed";
  for (const change of quotasUsed([], quotas)) changeActiveQuota(q, customer, change, args.now);
  if (args.log) q.requests.insert(args.log);
  return 0;
}

export type AbandonArgs = Pick<ClaimArgs, "customerId" | "requestId" | "scope" | "onceHash"> & {
  operationId: string;
  now: number;
};

/**
 * Undoes whatever a request did before the store failed and its caller was sent an error: a claim whose work never
 * started holds no key, and a call without a key is not charged.
 */
export async function abandon(q: Queries, args: AbandonArgs): Promise<void> {
  const { scope, onceHash } = args;
  // A rerun keeps an earlier operation's ID, which the node never learnt.
  const underKey = scope ? await q.operations.getByAlias(scope.key, scope.hash) : undefined;
  const underOnce = onceHash ? await operationByOnce(q, onceHash) : undefined;
  const found = [underKey, underOnce].find((operation) => operation?.requestId === args.requestId);
  const locked = await lockOperation(q, { ...args, operationId: found?.id ?? args.operationId });
  if (locked?.operation.requestId !== args.requestId) return;

  const { id, jobId, state, attempts, waiter } = locked.operation;
  if (jobId) {
    // A retry with the key finds the job. Without a key, nobody ever learnt of it, unless a retry has taken it over.
    const isKnown = args.scope || (waiter !== null && waiter !== args.requestId);
    const job = isKnown ? undefined : await lockJob(q, { ...args, jobId });
    if (job?.job.status !== "queued") return;
    markAnswered(q, job.operation);
    await cancel(q, job, args.now);
  } else if (state === "completed") {
    if (!args.scope) await refundInFull(q, id, "The caller was sent an error, because the store was failing", args.now);
  } else {
    // Also if its lease has lapsed meanwhile: only this node knows that nothing is uncertain.
    end(q, locked, { state: attempts > 1 ? "retryable" : "released", uncertain: attempts > 1, answer: null }, args.now);
  }
}
