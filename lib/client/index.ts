export { type Client, createClient } from "./client.ts";
export { type ErrorKind, JobError, OncegateError } from "./errors.ts";
export type { AcceptedJob, Job, Jobs, WaitOptions } from "./jobs.ts";
export type { CallOptions, ClientOptions, Page, Query, Result, Retry, RetryOptions } from "./types.ts";
