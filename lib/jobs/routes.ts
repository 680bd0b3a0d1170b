import type { Job } from "../../db/tables/index.ts";
import type { RouteOptions } from "../config/route.ts";
import type { Context } from "../config/types.ts";
import { Problem } from "../contracts/problem.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { jobDocumentSchema, jobJson } from "./document.ts";

/** The `jobs` builtin: customers poll a job, and cancel one that has not started. */
export function jobRoutes({ store, clock }: Runtime, path: string): Record<string, RouteOptions> {
  function own(ctx: Context, job: Job | undefined): Job {
    const expired = job?.finishedAt != null && job.expiresAt <= clock.now();
    if (job?.customerId !== ctx.customer.id || expired) throw new Problem("not_found", "There is no such job.");
    return job;
  }
  const present = (job: Job) =>
    new Response(jobJson(job, clock.now()), { headers: { "content-type": "application/json" } });

  return {
    [`GET ${path}/:id`]: {
      summary: "Poll a job",
      response: jobDocumentSchema,
      handler: async (ctx) => present(own(ctx, await store.read.getJob({ jobId: ctx.params.id ?? "" }))),
    },
    [`POST ${path}/:id/cancel`]: {
      summary: "Cancel a job that has not started",
      response: jobDocumentSchema,
      retrySafe: true,
      async handler(ctx) {
        const ids = { customerId: ctx.customer.id, jobId: ctx.params.id ?? "" };
        const job = own(ctx, await store.write.cancelUnstartedJob({ ...ids, now: clock.now() }));
        if (job.status === "cancelled") return present(job);
        throw new Problem("invalid_state", "This job has started, so it can no longer be cancelled.");
      },
    },
  };
}
