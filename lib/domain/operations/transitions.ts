import type { StoredBody } from "../../../db/large-body.ts";
import type { Queries } from "../../../db/session.ts";
import type { Customer, Operation, RequestRow } from "../../../db/tables/index.ts";
import type { StoredHeaders } from "../../../db/tables/operations.ts";
import type { Cutter } from "../../../db/vocabulary.ts";
import { catchUp } from "../billing/catch-up.ts";
import { release } from "../billing/reservations.ts";
import { findWarnings, standingOf, warn } from "../billing/warnings.ts";
import { chargeFor, type Used } from "../pricing/charge.ts";
import { countEnded } from "../pricing/concurrency.ts";
import { commitRecords, type StagedRecords } from "../records/commit.ts";
import type { Ending } from "./endings.ts";
import { releaseExpiredHold } from "./holds.ts";
import { keepsOnce, leaseHasLapsed, outlastsKey } from "./states.ts";
import { endUnanswered } from "./unclaimed.ts";

/** An operation, read under its customer's lock. */
export interface Locked {
  customer: Customer;
  operation: Operation;
}

/** Names one attempt at an operation. */
export interface Lease {
  customerId: string;
  operationId: string;
  fence: number;
}

export interface StoredAnswer<Body = StoredBody> {
  status: number;
  headers: StoredHeaders;
  /** Null if it was cut or too large. */
  body: Body | null;
}

/** What a success changes, beside its idempotency key. */
export interface Effects extends Used {
  records: StagedRecords | null;
}

export async function lockOperation(q: Queries, ids: Omit<Lease, "fence">): Promise<Locked | undefined> {
  const customer = await q.customers.get(ids.customerId);
  const operation = await q.operations.get(ids.operationId);
  return customer && operation?.customerId === customer.id ? { customer, operation } : undefined;
}

/** Undefined for a stale attempt, which may store, charge and release nothing. */
export async function lockIfCurrent(q: Queries, lease: Lease): Promise<Locked | undefined> {
  const locked = await lockOperation(q, lease);
  return locked?.operation.fence === lease.fence ? locked : undefined;
}

/**
 * Commits a success's records, and turns its reservation into a charge. Returns the amount, or null with nothing done
 * if a record that the work read has changed.
 */
export async function succeed(q: Queries, locked: Locked, effects: Effects, now: number): Promise<number | null> {
  const { customer, operation } = locked;
  if (effects.records && !(await commitRecords(q, customer.id, effects.records))) return null;
  const { reserved, reservedQuotas } = operation;
  if (reserved) catchUp(q, customer, now);
  const before = reserved || reservedQuotas ? standingOf(customer) : null;
  const charged = chargeFor(q, locked, effects, now);
  const warnings = before && findWarnings(before, customer, reservedQuotas, now);
  if (warnings?.length) await warn(q, customer, warnings, operation.id, now);
  return charged;
}

export interface StoredEnding extends Ending {
  answer: StoredAnswer | null;
  cutBy?: Cutter | null;
}

/** Ends an attempt. Only `held` keeps its reservation, and so its fence: a late answer can still settle it. */
export function end(q: Queries, { customer, operation }: Locked, ending: StoredEnding, now: number): void {
  if (ending.state !== "held") release(q, customer, operation, now);
  countEnded(q, customer, operation);
  q.operations.update(operation, {
    state: ending.state,
    uncertain: ending.uncertain ?? operation.uncertain,
    leaseUntil: null,
    endedAt: now,
  });
  storeAnswer(q, operation, ending.answer);
  if (ending.cutBy) q.operations.update(operation, { cutBy: ending.cutBy });
  if (operation.retryHash) endUnanswered(q, operation, now);
  if (operation.onceHash) {
    q.operations.update(operation, { keepUntil: keepsOnce(operation) ? null : operation.expiresAt });
  }
}

/** A call's log row, less what its operation says already. */
export type CallLog = Omit<RequestRow, "api" | "customerId" | "route" | "operationId">;

export function logCall(q: Queries, { id: operationId, api, customerId, route }: Operation, log: CallLog): void {
  q.requests.insert(Object.assign(log, { api, customerId, route, operationId }));
}

export function storeAnswer(q: Queries, operation: Operation, answer: StoredAnswer | null): void {
  q.operations.update(operation, {
    status: answer?.status ?? null,
    answerHeaders: answer?.headers ?? null,
    answerBody: answer?.body ?? null,
  });
}

/** Applies what time alone does to an operation: its lease lapses, and a hold loses its reservation. */
export function age(q: Queries, locked: Locked, now: number): void {
  const { operation } = locked;
  if (operation.state === "running" && leaseHasLapsed(operation, now)) {
    end(q, locked, { state: operation.onLapse, uncertain: true, answer: null }, now);
  }
  if (operation.state === "held" && operation.keepUntil !== null && operation.keepUntil <= now) {
    if (outlastsKey(operation)) releaseExpiredHold(q, locked.customer, operation, now);
    else end(q, locked, { state: "released", uncertain: true, answer: null }, now);
  }
}
