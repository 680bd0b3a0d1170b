import { sql } from "drizzle-orm";
import type { Kit } from "../kit.ts";
import type { LargeBody } from "../large-body.ts";
import { requestFromColumn, requestToColumn, type StoredHeaders, type StoredRequest } from "../stored-request.ts";
import type { Cutter, EndState, JobStatus, OperationState } from "../vocabulary.ts";
import type { MeterTerms } from "./metering.ts";
import type { Recovery } from "./recovery.ts";

export type { StoredHeaders, StoredRequest };

/** A quota that an operation uses. A monthly one starts each month at zero. */
export interface QuotaChange {
  name: string;
  amount: number;
  monthly: boolean;
  /** The metered quantities that it counts. `amount` is then only their estimate. */
  counts?: string[];
  /** Its limit when it was reserved. */
  limit?: number;
}

/** The part of a reservation that one expiring grant covers. */
export interface CreditShare {
  grantId: string;
  amount: number;
}

export interface JobError {
  type: string;
  message: string;
  detail?: Record<string, unknown>;
}

export interface JobAttempt {
  number: number;
  node: string;
  startedAt: number;
  finishedAt: number | null;
  error: JobError | null;
  /** For operators only: the start of a 5xx's body, with secrets masked. */
  answer?: string;
}

export function operationTables({
  table,
  text,
  integer,
  boolean,
  json,
  coded,
  body,
  hash,
  index,
  uniqueIndex,
  check,
}: Kit) {
  return {
    operations: table(
      "operations",
      {
        id: text().primaryKey(),
        api: text().notNull(),
        customerId: text().notNull(),
        route: text().notNull(),
        key: text(),
        /** Null when there is no idempotency key, or it is no longer bound to this operation. */
        scopeHash: hash(),
        onceHash: hash(),
        /** The first half of a SHA-256. It is only ever compared with the same customer's other requests. */
        fingerprint: hash().notNull(),
        state: text<OperationState>().notNull(),
        /** The work may have run unseen, so a rerun keeps this operation's ID. */
        uncertain: boolean().notNull(),
        /** Where a lapsed lease leads. Stored, because the node that notices may not have the route. */
        onLapse: text<EndState>().notNull(),
        attempts: integer().notNull(),
        fence: integer().notNull(),
        leaseUntil: integer(),
        /** The reserved price. Null when there is no reservation. */
        reserved: integer(),
        reservedQuotas: json<QuotaChange[]>(),
        reservedCredit: json<CreditShare[]>(),
        /** The request that began the latest attempt, and that a charge names. */
        requestId: text().notNull(),
        firstRequestId: text().notNull(),
        jobId: text(),
        replays: integer().notNull(),
        conflicts: integer().notNull(),
        createdAt: integer().notNull(),
        endedAt: integer(),
        /** When an operator last resolved it. */
        resolvedAt: integer(),
        /** When the idempotency key is free again. */
        expiresAt: integer().notNull(),
        /** When the row may go. Null while a job is unfinished, and for a `once` that is kept. */
        keepUntil: integer(),
        /** The key's lifetime, once that no longer runs from `createdAt`. */
        ttlMs: integer(),
        /** What a hold had reserved when its key expired. */
        lapsedPrice: integer(),
        /** Who cut the latest attempt's answer short. */
        cutBy: text<Cutter>(),
        /** For a call with a retry count in place of a key: what a retry finds it by, until its answer has begun. */
        retryHash: text(),
        /** The count that it was last tried with. */
        retryCount: integer(),
        /** The request that is owed the answer. Null while it is unclaimed. */
        waiter: text(),
        /** When its last waiter left, or must have asked again. Null while the waiter holds the lease. */
        waitsUntil: integer(),
        meter: json<MeterTerms>(),
        /** It is running, and counts against its plan's `concurrency`. */
        counted: boolean(),
        /** While it is held: when `recover` is next asked. Null until it has been, about this attempt. */
        askAt: integer(),
        recovery: json<Recovery>(),
        status: integer(),
        // Large values come last: SQLite reads a row from the left.
        answerHeaders: json<StoredHeaders>(),
        request: coded(requestToColumn, requestFromColumn),
        /** Null in a completed operation whose answer was cut or too large. */
        answerBody: body(),
        requestBody: body(),
      },
      (t) => [
        // The idempotency key leads, so that the same index serves a search for it.
        uniqueIndex("operations_by_scope").on(t.key, t.scopeHash),
        uniqueIndex("operations_by_once").on(t.onceHash).where(sql`once_hash is not null`),
        index("operations_by_retry").on(t.retryHash).where(sql`retry_hash is not null`),
        index("operations_by_customer").on(t.customerId, t.id),
        index("operations_by_lease").on(t.leaseUntil).where(sql`lease_until is not null`),
        index("operations_by_expiry").on(t.keepUntil),
        // A query must repeat a partial index's condition, as a literal, to use it.
        index("operations_by_rare_state").on(t.state, t.id).where(sql`state <> 'running' and state <> 'completed'`),
        index("operations_to_recover").on(t.api, t.route, t.askAt).where(sql`state = 'held'`),
        check("operations_reserved", sql`reserved >= 0`),
      ],
    ),

    /** The schedule of an operation that runs in the background. Its lease, fence and reservation are the operation's. */
    jobs: table(
      "jobs",
      {
        id: text().primaryKey(),
        operationId: text().notNull(),
        api: text().notNull(),
        customerId: text().notNull(),
        user: text(),
        /** The API key that started it. */
        apiKeyId: text(),
        route: text().notNull(),
        type: text().notNull(),
        status: text<JobStatus>().notNull(),
        attempts: integer().notNull(),
        /** The wait after each failed attempt. */
        backoffMs: json<number[]>().notNull(),
        estimateMs: integer().notNull(),
        quotas: json<QuotaChange[]>().notNull(),
        progress: json<{ pct: number; step: string }>().notNull(),
        error: json<JobError>(),
        attemptLog: json<JobAttempt[]>().notNull(),
        createdAt: integer().notNull(),
        /** When the next attempt is due. Null unless queued. */
        runAt: integer(),
        startedAt: integer(),
        finishedAt: integer(),
        expiresAt: integer().notNull(),
        /** What it counts as in its customer's budgets. Zero once it has completed, or has lost its request. */
        keptBytes: integer().notNull().default(0),
        /** JSON text, kept as written so that long numbers keep their digits. */
        result: text(),
        /** In place of `result`. */
        largeResult: body<LargeBody>(),
      },
      (t) => [
        index("jobs_by_turn").on(t.customerId, t.runAt, t.id).where(sql`run_at is not null`),
        index("jobs_by_time").on(t.runAt, t.customerId).where(sql`run_at is not null`),
        // With the columns of its own condition, or SQLite would rather walk all queued jobs by `jobs_by_status`.
        index("jobs_off_schedule").on(t.status, t.runAt, t.id).where(sql`status = 'queued' and run_at is null`),
        index("jobs_by_failure").on(t.customerId, t.finishedAt).where(sql`finished_at is not null and kept_bytes > 0`),
        index("jobs_by_customer").on(t.customerId, t.id),
        index("jobs_by_api").on(t.api, t.id),
        index("jobs_by_type").on(t.type, t.id),
        index("jobs_by_status").on(t.status, t.id),
      ],
    ),
  };
}
