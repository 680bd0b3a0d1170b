import { z } from "zod";
import type { Job } from "../../../db/tables/index.ts";
import { JOB_STATUSES } from "../../../db/vocabulary.ts";
import type { Api } from "../../base/config/api.ts";
import { Problem } from "../../base/contracts/problem.ts";
import { setMember } from "../../base/http/json-text.ts";
import { type BufferedAnswer, jsonAnswer } from "../../base/http/message.ts";
import { iso, isoOrNull, secondsUntil } from "../../base/util/time.ts";
import { obstacleOf } from "./waiting.ts";

export const jobErrorSchema = z.object({
  type: z.string(),
  message: z.string(),
  detail: z.record(z.string(), z.unknown()).optional(),
});

export const jobDocumentSchema = z.object({
  job_id: z.string(),
  type: z.string(),
  status: z.enum(JOB_STATUSES),
  progress: z.object({ pct: z.number(), step: z.string() }),
  created_at: z.iso.datetime(),
  started_at: z.iso.datetime().nullable(),
  finished_at: z.iso.datetime().nullable(),
  eta_seconds: z.int().nullable(),
  attempts: z.int(),
  result: z.unknown(),
  error: jobErrorSchema.nullable(),
});

export const acceptedJobSchema = jobDocumentSchema.extend({ poll_url: z.string(), estimated_seconds: z.int() });

type Shown = Omit<Job, "operationId" | "quotas" | "largeResult">;

export const noSuchJob = () => new Problem("not_found", "There is no such job.");

/** Checked on every read, since the row may stay for longer: until the sweeper comes, or its idempotency key ends. */
export const hasExpired = ({ finishedAt, expiresAt }: Pick<Job, "finishedAt" | "expiresAt">, now: number) =>
  finishedAt !== null && expiresAt <= now;

/** The job document, less its result. */
export function jobDocument(job: Shown, now: number): z.output<typeof jobDocumentSchema> {
  return {
    job_id: job.id,
    type: job.type,
    status: job.status,
    progress: job.progress,
    created_at: iso(job.createdAt),
    started_at: isoOrNull(job.startedAt),
    finished_at: isoOrNull(job.finishedAt),
    eta_seconds: etaSeconds(job, now),
    attempts: job.attempts,
    result: null,
    error: job.error,
  };
}

/** The whole document, unless its result is large. The result goes in as text, so that its long numbers keep their digits. */
export function jobJson(job: Shown, now: number, extra?: Record<string, unknown>): string {
  const json = JSON.stringify(Object.assign(jobDocument(job, now), extra));
  const { result } = job;
  return result === null ? json : setMember(json, "result", () => result);
}

const NO_RESULT = ',"result":null';

/**
 * Cuts a job's document, or an event that holds one, at the place for a large result. Quotes inside a string are
 * escaped, and no object before that place has such a member, so the first match is the one.
 */
export function aroundResult(json: string): [before: string, after: string] {
  const end = json.indexOf(NO_RESULT) + NO_RESULT.length;
  return [json.slice(0, end - "null".length), json.slice(end)];
}

function etaSeconds(job: Shown, now: number): number | null {
  const { finishedAt, runAt, attemptLog, estimateMs } = job;
  if (finishedAt !== null || obstacleOf(job)) return null;
  const start = runAt === null ? (attemptLog.at(-1)?.startedAt ?? now) : Math.max(runAt, now);
  return secondsUntil(start + estimateMs, now);
}

/** The 202. */
export function acceptedAnswer(api: Api, job: Shown, now: number): BufferedAnswer {
  const pollUrl = `${api.mount}${api.builtins.jobs}/${job.id}`;
  const json = jobJson(job, now, { poll_url: pollUrl, estimated_seconds: secondsUntil(job.estimateMs, 0) });
  return jsonAnswer(202, json, { location: pollUrl });
}
