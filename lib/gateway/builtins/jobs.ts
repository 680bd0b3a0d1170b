import type { Job } from "../../../db/tables/index.ts";
import type { RouteOptions } from "../../base/config/route.ts";
import type { Context } from "../../base/config/types.ts";
import { Problem } from "../../base/contracts/problem.ts";
import { aroundResult, hasExpired, jobDocumentSchema, jobJson, noSuchJob } from "../../domain/jobs/document.ts";
import type { NodeParts } from "../../runtime/runtime.ts";
import { readLargeBody } from "../../store/read-large.ts";
import { RequestContext } from "../run/context.ts";

/** The `jobs` builtin: customers poll a job, and cancel one that has not started. */
export function jobRoutes({ store, clock }: NodeParts, path: string): Record<string, RouteOptions> {
  const idsOf = ({ customer, params }: Context) => ({ customerId: customer.id, jobId: params.id ?? "" });
  function found(job: Job | undefined): Job {
    if (!job || hasExpired(job, clock.now())) throw noSuchJob();
    return job;
  }
  async function startedBy(customerId: string, { id: jobId = "" }: Context["params"]) {
    return (await store.read.getJob({ customerId, jobId }))?.apiKeyId;
  }
  async function present(ctx: Context, job: Job) {
    const headers = { "content-type": "application/json" };
    const json = jobJson(job, clock.now());
    const { customerId, largeResult: body } = job;
    if (!body) return { headers, body: Buffer.from(json) };
    const ticket = RequestContext.ticketOf(ctx);
    await ticket.take("answer_memory", body.length - ticket.held("answer_memory"));
    return { headers, body: await readLargeBody(store, { customerId, body, around: aroundResult(json) }) };
  }

  return {
    [`GET ${path}/:id`]: {
      summary: "Poll a job",
      startedBy,
      response: jobDocumentSchema,
      handler: async (ctx) => present(ctx, found(await store.read.getJob(idsOf(ctx)))),
    },
    [`POST ${path}/:id/cancel`]: {
      summary: "Cancel a job that has not started",
      startedBy,
      response: jobDocumentSchema,
      retrySafe: true,
      async handler(ctx) {
        const job = found(await store.write.cancelUnstartedJob({ ...idsOf(ctx), now: clock.now() }));
        if (job.status === "cancelled") return present(ctx, job);
        throw new Problem("invalid_state", "This job has started, so it can no longer be cancelled.");
      },
    },
  };
}
