import { z } from "zod";
import { JOB_STATUSES, MAX_COUNTED } from "../../../db/vocabulary.ts";
import { oneOf, text } from "../../base/fields.ts";
import { KIB } from "../../base/util/units.ts";
import { explanationDocument, explanationShape } from "../../domain/explain/document.ts";
import { chargeOf } from "../../domain/explain/facts.ts";
import { storyOf } from "../../domain/explain/story.ts";
import { hasExpired } from "../../domain/jobs/document.ts";
import { attemptLog, inspectedJobSchema, inspectJob, jobAttemptSchema } from "../../domain/jobs/inspect.ts";
import { tidyId } from "../../domain/log/search-terms.ts";
import { operationLedgerDocument, operationLedgerSchema } from "../../domain/operations/document.ts";
import { isBound } from "../../domain/operations/states.ts";
import type { HostedApi } from "../../runtime/runtime.ts";
import { defineCall } from "../call.ts";
import { factsFor } from "../explain.ts";
import { notFound } from "../find.ts";
import { idRange, listInput, pageOf, paginate, timeRange } from "../list.ts";

const MAX_LISTED_RESULT_BYTES = 16 * KIB;

const filters = { api: text, customer: text, type: text, ...timeRange };

const retryable = ({ name, plans, routes }: HostedApi) => ({
  name,
  plans,
  retrySafe: routes.filter((route) => route.job && route.retrySafe).map((route) => route.name),
});

export const jobCalls = [
  defineCall("GET /jobs", {
    role: "viewer",
    summary: "List jobs",
    input: listInput({ ...filters, status: oneOf(JOB_STATUSES) }),
    output: pageOf(inspectedJobSchema),
    handler(context) {
      const { runtime, input, now } = context;
      const filter = { ...input, ...idRange("job", input), now, maxResultBytes: MAX_LISTED_RESULT_BYTES };
      return paginate(
        context,
        (page) => runtime.store.report.listJobs({ ...filter, ...page }),
        (job) => inspectJob(job, now),
      );
    },
  }),

  defineCall("GET /jobs/counts", {
    role: "viewer",
    summary: `Count jobs by status, up to ${MAX_COUNTED} of each`,
    input: z.strictObject(filters).partial(),
    output: z.record(z.enum(JOB_STATUSES), z.int()),
    handler: ({ runtime, input, now }) => runtime.store.report.countJobs({ ...input, ...idRange("job", input), now }),
  }),

  defineCall("GET /jobs/:id", {
    role: "viewer",
    summary: "Get a job, with its attempts",
    output: inspectedJobSchema.extend({
      request_id: z.string().describe("The request that got the 202."),
      key: z.string().nullable().describe("The idempotency key, while it is bound to this job."),
      reserved: z.int().nullable().describe("Null once the job has ended."),
      charged: z.int().describe("A refund leaves it as it is."),
      ledger: operationLedgerSchema,
      ...explanationShape,
      retry_safe: z.boolean().describe("Whether its route may run again, and so whether a failed job can be retried."),
      attempt_log: z.array(jobAttemptSchema),
    }),
    async handler({ runtime, params: { id }, now }) {
      const found = await runtime.store.lookup.jobInFull({ id: tidyId(id) });
      if (!found || hasExpired(found.job, now)) throw notFound("job", id);
      const { job, operation, ledger } = found;
      const facts = factsFor(runtime, found, job.api, now);
      return {
        ...inspectJob(job, now),
        request_id: operation.firstRequestId,
        key: isBound(operation, now) ? operation.key : null,
        reserved: operation.reserved,
        charged: Math.abs(chargeOf(found)?.amount ?? 0),
        ledger: operationLedgerDocument(ledger),
        ...explanationDocument(storyOf, facts),
        retry_safe: retryable(facts.api).retrySafe.includes(job.route),
        attempt_log: attemptLog(job),
      };
    },
  }),

  defineCall("POST /jobs/:id/retry", {
    role: "operator",
    summary: "Skip a queued job's wait, or give a failed job one more attempt, free of charge",
    action: "job.retry",
    input: z.strictObject({
      if_status: oneOf(["queued", "failed"]).optional().describe("As last read. If it has changed, nothing is done."),
    }),
    output: inspectedJobSchema,
    async handler({ runtime, params: { id }, input, now, commit }) {
      const apis = runtime.config.apis.map(retryable);
      const job = await commit("retryJob", { id, ifStatus: input.if_status, apis, now });
      runtime.loop.wake("jobs");
      return job;
    },
  }),

  defineCall("POST /jobs/:id/cancel", {
    role: "operator",
    summary: "Cancel a queued or running job, and release its reservation",
    action: "job.cancel",
    output: inspectedJobSchema,
    async handler({ runtime, params: { id }, now, commit }) {
      const job = await commit("cancelJob", { id, now });
      // Another node would find out when it next renews the lease.
      for (const attempt of runtime.attempts) if (attempt.operationId === job.operation_id) attempt.abort("superseded");
      return job;
    },
  }),
];
