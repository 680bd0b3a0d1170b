import { endpointsOfCustomer } from "../../../db/queries/webhooks.ts";
import type { Queries } from "../../../db/session.ts";
import type { WebhookEvent } from "../../../db/vocabulary.ts";
import { derivedId } from "../../base/util/ids.ts";
import { iso } from "../../base/util/time.ts";
import { jobJson } from "../jobs/document.ts";
import type { LockedJob } from "../jobs/lifecycle.ts";

/** Queues the news of a job's ending for each endpoint that wants it, in the transaction that ends the job. */
export async function announce(q: Queries, { customer, operation, job }: LockedJob, type: WebhookEvent, now: number) {
  // The count is on a row that is at hand, which spares most jobs a query that would break up their batch.
  if (customer.webhookEndpoints === 0) return;
  const all = await endpointsOfCustomer(q, customer.id);
  const endpoints = all.filter(({ events, disabledAt }) => disabledAt === null && events.includes(type));
  if (endpoints.length === 0) return;

  // A failed job that is retried ends again, under another fence.
  const eventId = derivedId("evt", now, `${job.id} ${operation.fence}`);
  const body = `{"type":"${type}","timestamp":"${iso(now)}","data":${jobJson(job, now)}}`;
  const bytes = Buffer.byteLength(body);
  q.webhookEvents.insert({ id: eventId, body });
  for (const endpoint of endpoints) {
    q.webhookDeliveries.insert({
      id: derivedId("dlv", now, `${eventId} ${endpoint.id}`),
      eventId,
      type,
      jobId: job.id,
      api: job.api,
      customerId: customer.id,
      endpointId: endpoint.id,
      url: endpoint.url,
      bytes,
      status: "pending",
      attempts: 0,
      failures: 0,
      fence: 0,
      runAt: now,
      createdAt: now,
      updatedAt: now,
      attemptLog: [],
    });
  }
}
