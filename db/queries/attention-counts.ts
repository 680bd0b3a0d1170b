import { and, countDistinct, eq, gte, type SQL, sql } from "drizzle-orm";
import type { Queries } from "../session.ts";
import { MAX_COUNTED } from "../vocabulary.ts";
import { countUpTo } from "./counts.ts";
import { REFUSED } from "./usage.ts";

export interface Recent {
  firstJobId: string;
  firstDeliveryId: string;
  refusedSince: number;
}

export async function countTroubles(q: Queries, api: string, recent: Recent) {
  const { operations, jobs, webhookDeliveries: deliveries, usage, customers } = q.tables;
  const held = and(sql`state <> 'running' and state <> 'completed'`, eq(operations.state, "held"));
  const failed = and(eq(jobs.status, "failed"), gte(jobs.id, recent.firstJobId));
  const recentDeliveries = and(gte(deliveries.id, recent.firstDeliveryId), eq(deliveries.api, api));
  const deliveriesThat = (...conditions: SQL[]) =>
    countUpTo(q, MAX_COUNTED, deliveries, and(...conditions, recentDeliveries));
  const [limited] = await q.db
    .select({ customers: countDistinct(usage.customerId) })
    .from(usage)
    .innerJoin(customers, eq(customers.id, usage.customerId))
    .where(and(REFUSED, gte(usage.minute, recent.refusedSince), eq(customers.api, api)));
  return {
    "keys.held": await countUpTo(q, MAX_COUNTED, operations, and(held, eq(operations.api, api))),
    "jobs.failed": await countUpTo(q, MAX_COUNTED, jobs, and(failed, eq(jobs.api, api))),
    "customers.limited": limited?.customers ?? 0,
    "deliveries.failed": await deliveriesThat(eq(deliveries.status, "failed")),
    "deliveries.retrying": await deliveriesThat(eq(deliveries.status, "pending"), gte(deliveries.failures, 1)),
  };
}

/** The alerts that have failed at least this often, and why one of them last did. */
export async function failingAlerts(q: Queries, failures: number) {
  const { alerts } = q.tables;
  const failing = gte(alerts.failures, failures);
  const [example] = await q.db.select({ error: alerts.error }).from(alerts).where(failing).limit(1);
  return { count: example ? await countUpTo(q, MAX_COUNTED, alerts, failing) : 0, error: example?.error };
}
