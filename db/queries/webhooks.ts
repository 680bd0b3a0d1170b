import { and, desc, eq, inArray, isNotNull, isNull, lt, min, sql } from "drizzle-orm";
import { prepared, type Queries } from "../session.ts";
import type { Delivery, Endpoint } from "../tables/index.ts";
import { LIMIT } from "./paging.ts";
import { type DueArgs, isDue, ownersWithDueWork } from "./turns.ts";

const ofCustomer = prepared(({ db, tables: { webhookEndpoints: endpoints } }) =>
  db
    .select()
    .from(endpoints)
    .where(eq(endpoints.customerId, sql.placeholder("customerId")))
    .orderBy(desc(endpoints.id)),
);

/** Newest first. A customer has only a few. */
export const endpointsOfCustomer = (q: Queries, customerId: string) => ofCustomer(q).execute({ customerId });

export async function endpointById({ db, tables: { webhookEndpoints: endpoints } }: Queries, id: string) {
  return (await db.select().from(endpoints).where(eq(endpoints.id, id)))[0];
}

export async function insertEndpoint({ db, tables }: Queries, endpoint: Endpoint) {
  await db.insert(tables.webhookEndpoints).values(endpoint);
}

export async function setEndpointDisabled({ db, tables }: Queries, id: string, disabledAt: number | null) {
  await db.update(tables.webhookEndpoints).set({ disabledAt }).where(eq(tables.webhookEndpoints.id, id));
}

export async function setEndpointSecrets(
  { db, tables }: Queries,
  id: string,
  secrets: Pick<Endpoint, "secret" | "previous">,
) {
  await db.update(tables.webhookEndpoints).set(secrets).where(eq(tables.webhookEndpoints.id, id));
}

export async function deleteEndpointRow({ db, tables }: Queries, id: string) {
  await db.delete(tables.webhookEndpoints).where(eq(tables.webhookEndpoints.id, id));
}

export const endpointsWithDueDeliveries = ownersWithDueWork(({ webhookDeliveries: deliveries }) => ({
  table: deliveries,
  id: deliveries.id,
  owner: deliveries.endpointId,
  runAt: deliveries.runAt,
}));

const dueToEndpoint = prepared((q) => {
  const { webhookDeliveries: deliveries } = q.tables;
  return q.db
    .select({ deliveryId: deliveries.id, customerId: deliveries.customerId, bytes: deliveries.bytes })
    .from(deliveries)
    .where(and(eq(deliveries.endpointId, sql.placeholder("endpointId")), isDue(q, deliveries)))
    .orderBy(deliveries.runAt)
    .limit(LIMIT);
});

export const dueDeliveriesOfEndpoint = (q: Queries, args: DueArgs & { endpointId: string }) =>
  dueToEndpoint(q).execute(args);

/** Ends up to `limit` of the deliveries that wait for an endpoint. One that is being sent ends by itself. */
export async function endWaitingDeliveries(
  { db, tables: { webhookDeliveries: deliveries } }: Queries,
  endpointId: string,
  ending: Pick<Delivery, "status" | "updatedAt">,
  limit: number,
) {
  const waiting = db
    .select({ id: deliveries.id })
    .from(deliveries)
    .where(and(eq(deliveries.endpointId, endpointId), isNotNull(deliveries.runAt), eq(deliveries.status, "pending")))
    .limit(limit);
  await db
    .update(deliveries)
    .set({ ...ending, runAt: null })
    .where(inArray(deliveries.id, waiting));
}

/** Spares those that are still on their way. Returns how many it deleted. */
export async function deleteDeliveriesBefore(q: Queries, id: string, limit: number) {
  const { webhookDeliveries: deliveries } = q.tables;
  const isOver = isNull(deliveries.runAt);
  const oldest = q.db
    .select({ id: deliveries.id })
    .from(deliveries)
    .where(and(lt(deliveries.id, id), isOver))
    .orderBy(deliveries.id)
    .limit(limit);
  const deleted = await q.db
    .delete(deliveries)
    .where(and(inArray(deliveries.id, oldest), isOver))
    .returning({ id: deliveries.id });
  return deleted.length;
}

export async function oldestDeliveryId({ db, tables: { webhookDeliveries: deliveries } }: Queries) {
  return (await db.select({ id: min(deliveries.id) }).from(deliveries))[0]?.id ?? undefined;
}

/** Returns how many it deleted. */
export async function deleteEventsBefore(
  { db, tables: { webhookEvents: events } }: Queries,
  id: string,
  limit: number,
) {
  const oldest = db.select({ id: events.id }).from(events).where(lt(events.id, id)).orderBy(events.id).limit(limit);
  return (await db.delete(events).where(inArray(events.id, oldest)).returning({ id: events.id })).length;
}
