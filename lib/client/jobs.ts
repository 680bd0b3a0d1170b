import type { JobStatus } from "../../db/vocabulary.ts";
import { JobError, OncegateError } from "./errors.ts";
import { deadline, jittered, pause } from "./retry.ts";
import type { CallOptions, Result } from "./types.ts";

/** The job document, which is the same under every contract. */
export interface Job<Output = unknown> {
  job_id: string;
  type: string;
  status: JobStatus;
  progress: { pct: number; step: string };
  created_at: string;
  started_at: string | null;
  finished_at: string | null;
  eta_seconds: number | null;
  attempts: number;
  result: Output | null;
  error: { type: string; message: string; detail?: Record<string, unknown> } | null;
}

/** What a job route answers. */
export interface AcceptedJob<Output = unknown> extends Job<Output> {
  poll_url: string;
  estimated_seconds: number;
}

/** A job route's answer, or just its `poll_url`. */
type JobHandle<Output> = AcceptedJob<Output> | string;

export interface WaitOptions<Output = unknown> {
  /** Called with the first document, and whenever the status, the progress or the number of attempts changes. */
  onProgress?(job: Job<Output>): void;
  /** Stops the waiting, not the job. */
  signal?: AbortSignal;
  /** For the whole wait. Default one hour. */
  timeoutMs?: number;
  /** The first pause between polls, which then grows by half. Default 500. */
  intervalMs?: number;
  /** Default 15,000. */
  maxIntervalMs?: number;
}

export interface Jobs {
  get<Output = unknown>(job: JobHandle<Output>, options?: CallOptions): Promise<Result<Job<Output>>>;
  /** Only a job that has not started can be cancelled. */
  cancel(job: JobHandle<unknown>, options?: CallOptions): Promise<Result<Job>>;
  /** Polls until the job has completed. Throws a `JobError` if it fails or is cancelled. */
  wait<Output = unknown>(
    job: JobHandle<Output>,
    options?: WaitOptions<Output>,
  ): Promise<Job<Output> & { result: Output }>;
}

type Call = <Data>(method: string, url: URL, options?: CallOptions) => Promise<Result<Data>>;

export function createJobs(call: Call, base: URL): Jobs {
  function locate(job: JobHandle<unknown>, suffix = ""): URL {
    const path = typeof job === "string" ? job : job?.poll_url;
    if (typeof path !== "string") throw new TypeError("Expected the data of a job route's answer, or its poll_url.");
    const url = new URL(path + suffix, base);
    if (url.origin !== base.origin) throw new TypeError(`The API key is not sent to another origin: ${url.origin}.`);
    return url;
  }

  return {
    get: async (job, options) => call("GET", locate(job), options),
    cancel: async (job, options) => call("POST", locate(job, "/cancel"), options),
    async wait<Output>(job: JobHandle<Output>, options: WaitOptions<Output> = {}) {
      const { timeoutMs = 3_600_000 } = options;
      const url = locate(job);
      const limit = deadline(timeoutMs, options.signal);
      try {
        return await poll<Output>(() => call("GET", url, { signal: limit.signal }), {
          ...options,
          signal: limit.signal,
        });
      } catch (error) {
        if (!(error instanceof OncegateError && error.kind === "aborted")) throw error;
        const message = `The wait ${limit.passed() ? `ended after ${timeoutMs} ms` : "was aborted"}. The job goes on.`;
        const kind = limit.passed() ? "timeout" : "aborted";
        throw new OncegateError({ kind, message, cause: options.signal?.reason, retriable: true });
      } finally {
        limit.clear();
      }
    },
  };
}

async function poll<Output>(
  get: () => Promise<Result<Job<Output>>>,
  { onProgress, signal, intervalMs = 500, maxIntervalMs = 15_000 }: WaitOptions<Output>,
) {
  let reported = "";
  for (let stepMs = intervalMs; ; stepMs *= 1.5) {
    const { data: job, requestId } = await get();
    if (typeof job?.job_id !== "string") throw new TypeError("The poll_url did not answer with a job document.");
    const state = JSON.stringify([job.status, job.progress, job.attempts]);
    if (state !== reported) onProgress?.(job);
    reported = state;

    if (job.status === "completed") return job as Job<Output> & { result: Output };
    if (job.status === "failed" || job.status === "cancelled") throw new JobError(job, requestId);
    await pause(jittered(Math.min(stepMs, maxIntervalMs)), signal);
  }
}
