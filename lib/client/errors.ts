import type { ErrorCode } from "../base/contracts/errors.ts";
import type { Job } from "./jobs.ts";

/**
 * The same under every contract. Beyond the gateway's own codes: `http_error` is an answer that a backend or a proxy
 * made, and `network_error`, `timeout` and `aborted` mean that no whole answer came.
 */
export type ErrorKind =
  ErrorCode | "http_error" | "network_error" | "timeout" | "aborted" | "job_failed" | "job_cancelled";

type Facts = Pick<OncegateError, "kind" | "message"> & Partial<Omit<OncegateError, "name" | "stack">>;

export class OncegateError extends Error {
  override name = "OncegateError";
  readonly kind: ErrorKind;
  /** In the API's own spelling; `kind` where the answer names none. */
  readonly code: string;
  readonly status: number | null = null;
  /** Of the last attempt that was answered. Quote it to support. */
  readonly requestId: string | null = null;
  /** Send it again with the same request, and the work still runs at most once. Null for a job's errors. */
  readonly idempotencyKey: string | null = null;
  /** The same call with the same idempotency key may succeed later, and is safe to send. */
  readonly retriable: boolean = false;
  readonly retryAfterMs: number | null = null;
  /** The error is the stored answer to an earlier request with this idempotency key. */
  readonly replayed: boolean = false;
  readonly attempts: number = 0;
  /** What validation refused, where the contract says. */
  readonly fields: { field: string; message: string }[] = [];
  /** The error's place on the API's reference page, where the contract gives it. */
  readonly docsUrl: string | null = null;
  readonly headers: Headers | null = null;
  readonly body: unknown;

  constructor({ message, cause, ...facts }: Facts) {
    super(message, cause === undefined ? undefined : { cause });
    Object.assign(this, facts);
    this.kind = facts.kind;
    this.code = facts.code ?? facts.kind;
  }
}

/** A job that failed for good, or was cancelled. Neither is charged. */
export class JobError extends OncegateError {
  override name = "JobError";
  readonly job: Job;

  constructor(job: Job, requestId: string | null) {
    const failed = job.status === "failed";
    super({
      kind: failed ? "job_failed" : "job_cancelled",
      code: failed ? job.error?.type : undefined,
      message: failed ? `The job ${job.job_id} failed: ${job.error?.message}` : `The job ${job.job_id} was cancelled.`,
      requestId,
    });
    this.job = job;
  }
}
