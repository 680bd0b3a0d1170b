import { z } from "zod";
import type { Job } from "../../../db/tables/index.ts";
import type { JobError } from "../../../db/tables/operations.ts";
import { MAX_JSON_DEPTH, parseJson } from "../../base/body/canonical.ts";
import { maskSecrets } from "../../base/util/mask.ts";
import { iso, isoOrNull } from "../../base/util/time.ts";
import { jobDocument, jobDocumentSchema, jobErrorSchema } from "./document.ts";
import { OBSTACLES, obstacleOf } from "./waiting.ts";

export const inspectedJobSchema = jobDocumentSchema.extend({
  id: z.string(),
  api: z.string(),
  customer_id: z.string(),
  operation_id: z.string(),
  route: z.string(),
  max_attempts: z.int(),
  waiting_for: z
    .enum(["backoff", "worker", ...OBSTACLES])
    .nullable()
    .describe("Why a queued job is not running."),
  next_attempt_at: z.iso.datetime().nullable(),
  expires_at: z.iso.datetime(),
  result_omitted: z.boolean().describe("The result is too large for a list. Get the job to see it."),
});

export const jobAttemptSchema = z.object({
  number: z.int(),
  node: z.string(),
  started_at: z.iso.datetime(),
  finished_at: z.iso.datetime().nullable(),
  error: jobErrorSchema.nullable(),
  answer: z
    .string()
    .nullable()
    .describe("The start of the body that came with a 5xx, which the customer is not shown."),
});

/** For a result, or an event, which holds one two levels down. A long number comes as a string, to keep its digits. */
export const maskedJson = (text: string) =>
  maskSecrets(JSON.parse(JSON.stringify(parseJson(text, MAX_JSON_DEPTH + 2).exact)));

const maskedError = (error: JobError | null) => maskSecrets(error) as JobError | null;

/** A job as operators see it. */
export function inspectJob(job: Job, now: number): z.output<typeof inspectedJobSchema> {
  const { attempts, backoffMs, runAt, result } = job;
  return {
    id: job.id,
    ...jobDocument(job, now),
    result: result === null ? null : maskedJson(result),
    error: maskedError(job.error),
    api: job.api,
    customer_id: job.customerId,
    operation_id: job.operationId,
    route: job.route,
    // An operator's retry adds an attempt to the schedule.
    max_attempts: Math.max(backoffMs.length + 1, job.status === "queued" ? attempts + 1 : attempts),
    waiting_for: obstacleOf(job) ?? (runAt === null ? null : runAt > now ? "backoff" : "worker"),
    next_attempt_at: obstacleOf(job) ? null : isoOrNull(runAt),
    expires_at: iso(job.expiresAt),
    result_omitted: job.status === "completed" && result === null,
  };
}

export const attemptLog = (job: Job): z.output<typeof jobAttemptSchema>[] =>
  job.attemptLog.map(({ number, node, startedAt, finishedAt, error, answer }) => ({
    number,
    node,
    started_at: iso(startedAt),
    finished_at: isoOrNull(finishedAt),
    error: maskedError(error),
    answer: answer ?? null,
  }));
