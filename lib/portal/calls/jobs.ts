import { z } from "zod";
import { JOB_STATUSES } from "../../../db/vocabulary.ts";
import { oneOf } from "../../base/fields.ts";
import { explanationDocument, explanationShape } from "../../domain/explain/document.ts";
import { storyOf } from "../../domain/explain/story.ts";
import { hasExpired } from "../../domain/jobs/document.ts";
import { attemptLog, inspectedJobSchema, inspectJob, jobAttemptSchema } from "../../domain/jobs/inspect.ts";
import { tidyId } from "../../domain/log/search-terms.ts";
import { listInput, pageOf, paginate } from "../../ops/list.ts";
import { defineCall, notYours, picked } from "../call.ts";

const ownJobSchema = picked(inspectedJobSchema, [
  "id",
  "type",
  "route",
  "status",
  "progress",
  "error",
  "attempts",
  "max_attempts",
  "waiting_for",
  "next_attempt_at",
  "created_at",
  "finished_at",
  "expires_at",
]);

export const jobCalls = [
  defineCall("GET /jobs", {
    role: "customer",
    summary: "List jobs",
    input: listInput({ status: oneOf(JOB_STATUSES) }),
    output: pageOf(ownJobSchema),
    handler(context) {
      const { runtime, customer, input, now } = context;
      return paginate(
        context,
        (page) => runtime.store.scan.listOwnJobs({ ...page, customerId: customer.id, status: input.status, now }),
        (job) => inspectJob(job, now),
      );
    },
  }),

  defineCall("GET /jobs/:id", {
    role: "customer",
    summary: "Explain a job, with its attempts and its result",
    output: ownJobSchema.extend({
      ...explanationShape,
      request_id: z.string(),
      result: z.unknown(),
      result_omitted: z.boolean(),
      attempt_log: z.array(picked(jobAttemptSchema, ["number", "started_at", "finished_at", "error"])),
    }),
    async handler({ runtime, api, customer, params, now }) {
      // Masking megabytes of JSON would hold up the request thread for every other customer.
      const lookup = { id: tidyId(params.id), customerId: customer.id, skipLarge: true };
      const found = await runtime.store.scan.jobInFull(lookup);
      if (found?.job.customerId !== customer.id || hasExpired(found.job, now)) throw notYours("job");
      return {
        ...inspectJob(found.job, now),
        ...explanationDocument(storyOf, { ...found, api, reader: "customer", now }),
        request_id: found.operation.firstRequestId,
        attempt_log: attemptLog(found.job),
      };
    },
  }),
];
