import { and, desc, eq, exists, gt, gte, inArray, isNotNull, isNull, or, sql } from "drizzle-orm";
import type { Queries } from "../session.ts";
import { DELIVERY_STATUSES, type DeliveryStatus, type DeliveryType } from "../vocabulary.ts";
import { countByStatus } from "./counts.ts";
import { equalIfGiven, type IdRange, type PageArgs, withinPage } from "./paging.ts";

export interface DeliveryFilter extends IdRange {
  api?: string;
  customer?: string;
  endpoint?: string;
  job?: string;
  type?: DeliveryType;
  status?: DeliveryStatus;
}

const matching = ({ tables: { webhookDeliveries: deliveries } }: Queries, filter: DeliveryFilter) =>
  and(
    equalIfGiven(deliveries.api, filter.api),
    equalIfGiven(deliveries.customerId, filter.customer),
    equalIfGiven(deliveries.endpointId, filter.endpoint),
    equalIfGiven(deliveries.jobId, filter.job),
    equalIfGiven(deliveries.type, filter.type),
    equalIfGiven(deliveries.status, filter.status),
    withinPage(deliveries.id, filter),
  );

export function listDeliveries(q: Queries, args: DeliveryFilter & PageArgs) {
  const { webhookDeliveries: deliveries } = q.tables;
  return q.db.select().from(deliveries).where(matching(q, args)).orderBy(desc(deliveries.id)).limit(args.limit);
}

export const countDeliveries = (q: Queries, filter: DeliveryFilter) =>
  countByStatus(q, q.tables.webhookDeliveries, DELIVERY_STATUSES, (status) => matching(q, { ...filter, status }));

export async function deliveryById({ db, tables: { webhookDeliveries: deliveries } }: Queries, id: string) {
  return (await db.select().from(deliveries).where(eq(deliveries.id, id)))[0];
}

export async function listDisabledEndpoints(
  q: Queries,
  args: Pick<DeliveryFilter, "api" | "customer" | "endpoint"> & PageArgs,
) {
  const { webhookEndpoints: endpoints, customers } = q.tables;
  const rows = await q.db
    .select({ endpoint: endpoints })
    .from(endpoints)
    .innerJoin(customers, eq(customers.id, endpoints.customerId))
    .where(
      and(
        isNotNull(endpoints.disabledAt),
        equalIfGiven(customers.api, args.api),
        equalIfGiven(customers.id, args.customer),
        equalIfGiven(endpoints.id, args.endpoint),
        withinPage(endpoints.id, args),
      ),
    )
    .orderBy(desc(endpoints.id))
    .limit(args.limit);
  return rows.map(({ endpoint }) => endpoint);
}

export type FailureFilter = DeliveryFilter & { failedSince?: number; now: number };

/** Failed, for good or to be tried again later, on the way to an endpoint that still wants it. */
function isFailure(q: Queries, { failedSince = 0, now, ...filter }: FailureFilter) {
  const { webhookDeliveries: deliveries, webhookEndpoints: endpoints } = q.tables;
  const wanted = q.db
    .select({ id: endpoints.id })
    .from(endpoints)
    .where(and(eq(endpoints.id, deliveries.endpointId), isNull(endpoints.disabledAt)));
  return and(
    matching(q, filter),
    inArray(deliveries.status, ["failed", "pending"]),
    or(isNull(deliveries.runAt), gt(deliveries.runAt, now)),
    gte(deliveries.updatedAt, failedSince),
    exists(wanted),
  );
}

export function failedDeliveryIds(q: Queries, filter: FailureFilter, limit: number) {
  const { webhookDeliveries: deliveries } = q.tables;
  return q.db.select({ id: deliveries.id }).from(deliveries).where(isFailure(q, filter)).limit(limit);
}

/** Takes no customer's lock, so the update itself tests that each is still a failure. Returns how many it changed. */
export async function restartFailedDeliveries(q: Queries, filter: FailureFilter, limit: number) {
  const { webhookDeliveries: deliveries } = q.tables;
  const { now } = filter;
  const restarted = await q.db
    .update(deliveries)
    .set({ status: "pending", failures: 0, fence: sql`${deliveries.fence} + 1`, runAt: now, updatedAt: now })
    .where(and(inArray(deliveries.id, failedDeliveryIds(q, filter, limit)), isFailure(q, filter)))
    .returning({ id: deliveries.id });
  return restarted.length;
}
