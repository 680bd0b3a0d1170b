import type { LargeBody } from "../../../db/large-body.ts";
import { endpointsOfCustomer } from "../../../db/queries/webhooks.ts";
import type { Queries } from "../../../db/session.ts";
import type { Customer, Endpoint } from "../../../db/tables/index.ts";
import type { DeliveryType, WebhookEvent } from "../../../db/vocabulary.ts";
import { derivedId } from "../../base/util/ids.ts";
import { iso } from "../../base/util/time.ts";
import { jobJson } from "../jobs/document.ts";
import type { LockedJob } from "../jobs/lifecycle.ts";

interface NewEvent {
  type: DeliveryType;
  /** Tells it from every other event of the same moment. */
  seed: string;
  jobId?: string;
  /** Its `data` as JSON, which is made only if some endpoint wants it. */
  json(): string;
  largeResult?: LargeBody | null;
}

/** Queues the news of a job's ending, in the transaction that ends the job. */
export function announce(q: Queries, { customer, operation, job }: LockedJob, type: WebhookEvent, now: number) {
  // A failed job that is retried ends again, under another fence.
  const seed = `${job.id} ${operation.fence}`;
  return publish(
    q,
    customer,
    { type, seed, jobId: job.id, largeResult: job.largeResult, json: () => jobJson(job, now) },
    now,
  );
}

/** Queues an event for each of a customer's endpoints that names it. It commits with the command. */
export async function publish(q: Queries, customer: Customer, event: NewEvent & { type: WebhookEvent }, now: number) {
  // The count is on a row that is at hand, which spares most jobs a query that would break up their batch.
  if (customer.endpointCount === 0) return;
  const all = await endpointsOfCustomer(q, customer.id);
  const endpoints = all.filter(({ events, disabledAt }) => disabledAt === null && events.includes(event.type));
  if (endpoints.length > 0) queueEvent(q, customer, endpoints, event, now);
}

/** Gives the IDs of its deliveries. */
export function queueEvent(q: Queries, customer: Customer, endpoints: Endpoint[], event: NewEvent, now: number) {
  const { type, seed, jobId = "", largeResult = null, json } = event;
  const eventId = derivedId("evt", now, seed);
  const body = `{"type":"${type}","timestamp":"${iso(now)}","data":${json()}}`;
  const bytes = Buffer.byteLength(body) + (largeResult?.length ?? 0);
  q.webhookEvents.insert({ id: eventId, body, largeResult, customerId: customer.id });
  return endpoints.map((endpoint) => {
    const id = derivedId("dlv", now, `${eventId} ${endpoint.id}`);
    q.webhookDeliveries.insert({
      id,
      eventId,
      type,
      jobId,
      api: customer.api,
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
    return id;
  });
}
