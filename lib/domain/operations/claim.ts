import type { StoredBody } from "../../../db/large-body.ts";
import { operationByOnce, storedRequest } from "../../../db/queries/operations.ts";
import type { Queries } from "../../../db/session.ts";
import type { Terms } from "../../../db/tables/customers.ts";
import type { Customer, Job, Operation } from "../../../db/tables/index.ts";
import type { MeterTerms } from "../../../db/tables/metering.ts";
import type { StoredRequest } from "../../../db/tables/operations.ts";
import type { EndState } from "../../../db/vocabulary.ts";
import { catchUp } from "../billing/catch-up.ts";
import { type Demand, findShortfall, reserve, type Shortfall } from "../billing/reservations.ts";
import { type QueueFull, queueFull } from "../jobs/budget.ts";
import { enqueue, type NewJob } from "../jobs/lifecycle.ts";
import { countRunning, type TooManyRunning, tooManyRunning } from "../pricing/concurrency.ts";
import { displacedScope, vacateKey } from "./holds.ts";
import { keptFingerprint, keyVerdict, onceVerdict, type Verdict } from "./states.ts";
import { takeOver } from "./takeover.ts";
import { age, type StoredAnswer } from "./transitions.ts";
import { type Keyless, runFor, UNCLAIMED_MS } from "./unclaimed.ts";

export interface ClaimArgs extends Demand {
  customerId: string;
  terms: Terms;
  meter?: MeterTerms;
  /** The plan's, for work that is not a job. */
  concurrency?: number;
  api: string;
  route: string;
  requestId: string;
  newOperationId: string;
  now: number;
  scope: { key: string; hash: string } | null;
  onceHash: string | null;
  keyless?: Keyless;
  fingerprint: string;
  leaseMs: number;
  ttlMs: number;
  onLapse: EndState;
  request: StoredRequest | null;
  requestBody: StoredBody | null;
  job: NewJob | null;
  /** Only says whether the work would start. */
  dryRun: boolean;
  /** The store is only just back, so a lease that looks lapsed may be about to be renewed. */
  spareLeases?: boolean;
}

export type FirstRequest = Awaited<ReturnType<typeof storedRequest>>;
type KeyRefusal = Exclude<Verdict, "new" | "rerun" | "replay"> | "result_not_stored";

export type Refusal =
  | { kind: "refused"; reason: KeyRefusal; operationId: string; firstRequestId: string; first?: FirstRequest }
  | ({ kind: "refused" } & (Shortfall | TooManyRunning | QueueFull));

export interface Stored {
  kind: "stored";
  operationId: string;
  firstRequestId: string;
  answer: StoredAnswer & { body: StoredBody };
  job: Job | null;
}

export type Claim = { kind: "granted"; operationId: string; fence: number; attempt: number } | Stored | Refusal;

/**
 * Decides what a call gets, and for work that is to run, binds its key and reserves its price and quota. The key
 * comes first, so that a replay never fails for lack of credit.
 */
export async function claim(q: Queries, args: ClaimArgs): Promise<Claim> {
  const { onceHash, keyless, fingerprint, job, now } = args;
  const customer = await q.customers.get(args.customerId);
  if (!customer) throw new Error(`There is no customer ${args.customerId}`);

  const mayBeDisplaced = args.scope && customer.displacedUntil !== null;
  const scope =
    args.scope && ((mayBeDisplaced && (await displacedScope(q, args.scope, fingerprint, now))) || args.scope);
  const underKey = scope ? await q.operations.getByAlias(scope.key, scope.hash) : undefined;
  if (underKey && isOwnAttempt(underKey, args)) return granted(underKey);
  if (underKey && !args.spareLeases) age(q, { customer, operation: underKey }, now);
  const byKey = underKey ? keyVerdict(underKey, fingerprint, now) : "new";
  if (underKey && byKey !== "new" && byKey !== "rerun") return answerFrom(q, underKey, byKey);

  const taken = keyless?.count ? await takeOver(q, customer, keyless, args) : undefined;
  if (taken && taken.verdict !== "rerun") return answerFrom(q, taken.operation, taken.verdict);

  const underOnce = onceHash ? await operationByOnce(q, onceHash) : undefined;
  if (underOnce && !args.spareLeases) age(q, { customer, operation: underOnce }, now);
  const byOnce = underOnce ? onceVerdict(underOnce, fingerprint) : "new";
  if (underOnce && byOnce !== "new" && byOnce !== "rerun") return answerFrom(q, underOnce, byOnce);

  if (args.price > 0) catchUp(q, customer, now, args.terms);
  // Too many at once comes first: it passes, and so may a lack of credit that those calls' reservations cause.
  const tooMany = job
    ? queueFull(customer, job.row.keptBytes, job.maxQueuedBytes)
    : tooManyRunning(customer, args.concurrency);
  const shortfall = tooMany ?? findShortfall(customer, args, now);
  if (shortfall) return { kind: "refused", ...shortfall };
  if (args.dryRun) return { kind: "granted", operationId: args.newOperationId, fence: 0, attempt: 0 };

  const earlier = byKey === "rerun" ? underKey : byOnce === "rerun" ? underOnce : taken?.operation;
  if (scope && underKey && underKey !== earlier) vacateKey(q, customer, underKey, scope);
  if (underOnce && underOnce !== earlier) q.operations.update(underOnce, { onceHash: null });
  // Updates are written in no set order, and a rerun may take the key or the `once` value that was just freed.
  if (earlier && ((underKey && underKey !== earlier) || (underOnce && underOnce !== earlier))) await q.flush();
  const operation = earlier ? rerun(q, customer, earlier, { ...args, scope }) : create(q, customer, args);
  if (args.concurrency) countRunning(q, customer, operation);
  if (job) enqueue(q, { customer, operation }, keyless ? heldBack(job, now) : job);
  if (keyless) runFor(q, operation, keyless, now);
  return granted(operation);
}

/** A retry may have overtaken a call without a key. So its job waits for a 202 to begin, or for its node to have died. */
const heldBack = (job: NewJob, now: number): NewJob => ({ ...job, row: { ...job.row, runAt: now + UNCLAIMED_MS } });

/** The same claim again, after its acknowledgement was lost. */
const isOwnAttempt = ({ requestId, reserved }: Operation, args: ClaimArgs) =>
  requestId === args.requestId && reserved !== null;

const granted = ({ id, fence, attempts }: Operation): Claim => ({
  kind: "granted",
  operationId: id,
  fence,
  attempt: attempts,
});

async function answerFrom(q: Queries, operation: Operation, verdict: KeyRefusal | "replay"): Promise<Claim> {
  const { id: operationId, firstRequestId, status, answerHeaders: headers, answerBody: body } = operation;
  if (verdict === "idempotency_key_reused") {
    q.operations.update(operation, { conflicts: operation.conflicts + 1 });
    return {
      kind: "refused",
      reason: verdict,
      operationId,
      firstRequestId,
      first: await storedRequest(q, operationId),
    };
  }
  if (verdict !== "replay") return { kind: "refused", reason: verdict, operationId, firstRequestId };
  if (!status || !headers || !body) return answerFrom(q, operation, "result_not_stored");

  // It is counted later, with the log, so that a replay changes no row.
  const job = operation.jobId ? await q.jobs.get(operation.jobId) : undefined;
  return { kind: "stored", operationId, firstRequestId, answer: { status, headers, body }, job: job ?? null };
}

function create(q: Queries, customer: Customer, args: ClaimArgs): Operation {
  const { reserved, reservedQuotas, reservedCredit } = reserve(q, customer, args, args.now);
  const expiresAt = args.now + args.ttlMs;
  const operation = {
    id: args.newOperationId,
    api: args.api,
    customerId: customer.id,
    route: args.route,
    key: args.scope?.key ?? null,
    scopeHash: args.scope?.hash ?? null,
    onceHash: args.onceHash,
    fingerprint: keptFingerprint(args.fingerprint),
    state: "running" as const,
    uncertain: false,
    onLapse: args.onLapse,
    attempts: 1,
    fence: 1,
    leaseUntil: args.now + args.leaseMs,
    reserved,
    reservedQuotas,
    reservedCredit,
    meter: args.meter ?? null,
    counted: null,
    requestId: args.requestId,
    firstRequestId: args.requestId,
    jobId: null,
    replays: 0,
    conflicts: 0,
    createdAt: args.now,
    endedAt: null,
    resolvedAt: null,
    expiresAt,
    keepUntil: expiresAt,
    ttlMs: null,
    lapsedPrice: null,
    cutBy: null,
    retryHash: null,
    retryCount: null,
    waiter: null,
    waitsUntil: null,
    askAt: null,
    recovery: null,
    status: null,
    answerHeaders: null,
    request: args.request,
    answerBody: null,
    requestBody: args.requestBody,
  };
  q.operations.insert(operation);
  return operation;
}

function rerun(q: Queries, customer: Customer, operation: Operation, args: ClaimArgs): Operation {
  // Retries don't extend a key's lifetime, but a key that was free, or is new to this operation, starts one.
  const sameLifetime = operation.state === "retryable" && operation.scopeHash === args.scope?.hash;
  const expiresAt = sameLifetime && operation.expiresAt > args.now ? operation.expiresAt : args.now + args.ttlMs;
  q.operations.update(operation, {
    ...reserve(q, customer, args, args.now),
    meter: args.meter ?? null,
    key: args.scope?.key ?? operation.key,
    scopeHash: args.scope?.hash ?? operation.scopeHash,
    onceHash: args.onceHash,
    state: "running",
    uncertain: true,
    onLapse: args.onLapse,
    attempts: operation.attempts + 1,
    fence: operation.fence + 1,
    leaseUntil: args.now + args.leaseMs,
    requestId: args.requestId,
    endedAt: null,
    expiresAt,
    keepUntil: expiresAt,
    ttlMs: args.ttlMs,
    lapsedPrice: null,
    cutBy: null,
    retryHash: null,
    askAt: null,
    status: null,
    request: args.request,
    requestBody: args.requestBody,
  });
  return operation;
}
