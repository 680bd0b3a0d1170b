/** The names that columns, schemas and the dashboard share. This file imports nothing, so a page can load it. */

export const OPERATION_STATES = ["running", "completed", "failed", "held", "retryable", "released"] as const;
export type OperationState = (typeof OPERATION_STATES)[number];
export type EndState = Exclude<OperationState, "running">;

export const OUTCOMES = [
  "executed",
  "cut",
  "replayed",
  "conflict",
  "in_progress",
  "outcome_unknown",
  "rate_limited",
  "rejected",
  "error",
] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** Who cut an answer short: its caller, the backend, the backend's silence, or this node's stop. */
export type Cutter = "caller" | "backend" | "silence" | "stop" | "gateway";

export const JOB_STATUSES = ["queued", "running", "completed", "failed", "cancelled"] as const;
export type JobStatus = (typeof JOB_STATUSES)[number];

export const JOB_EVENTS = ["job.completed", "job.failed", "job.cancelled"] as const;
/** These go only to endpoints that name them. */
export const ACCOUNT_EVENTS = ["balance.low", "limit.near"] as const;
export type AccountEvent = (typeof ACCOUNT_EVENTS)[number];
export const WEBHOOK_EVENTS = [...JOB_EVENTS, ...ACCOUNT_EVENTS] as const;
export type WebhookEvent = (typeof WEBHOOK_EVENTS)[number];

/** Goes to one endpoint when someone asks for it, whatever events the endpoint names. */
export const TEST_EVENT = "webhook.test";
export const DELIVERY_TYPES = [...WEBHOOK_EVENTS, TEST_EVENT] as const;
export type DeliveryType = (typeof DELIVERY_TYPES)[number];

export const DELIVERY_STATUSES = ["pending", "sending", "delivered", "failed", "cancelled"] as const;
export type DeliveryStatus = (typeof DELIVERY_STATUSES)[number];

export const LEDGER_KINDS = ["grant", "charge", "refund", "expiry", "reversal"] as const;
export type LedgerKind = (typeof LEDGER_KINDS)[number];

/** Each role may do all that the ones before it may. */
export const ROLES = ["viewer", "support", "operator", "admin"] as const;
export type Role = (typeof ROLES)[number];

/** Upper bounds of the latency histogram. The last one stands for everything slower. */
export const LATENCY_BOUNDS_MS = [
  1, 2, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 5000, 10_000, 30_000, 60_000,
] as const;

/** As a filter's API or route: the requests that matched none. */
export const NONE = "(none)";

/** Where a count of jobs or deliveries stops. */
export const MAX_COUNTED = 10_000;

/** One field in which two requests differ. A side that lacks the field is absent. */
export interface Difference {
  path: string;
  before?: unknown;
  after?: unknown;
}

/** Why a call got the error that it did. */
export interface LoggedError {
  /** The nearest code of the standard contract. */
  code: string;
  message: string;
  detail?: Record<string, unknown>;
}
