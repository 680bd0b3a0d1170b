import { and, desc, eq, exists, gte, inArray, lt, lte, max, sql, sum } from "drizzle-orm";
import type { Queries } from "../session.ts";
import { startOfStep } from "./activity.ts";
import { equalIfGiven } from "./paging.ts";
import { unindexed } from "./scan.ts";

export interface UsageFilter {
  api?: string;
  customer?: string;
  apiKey?: string;
  pool?: string;
  /** Only minutes in which a call was refused. */
  refused?: boolean;
  /** Minutes that start from `since` and before `until`. */
  since: number;
  until?: number;
}

/** The condition of the index `usage_refusals`. */
export const REFUSED = sql`window_refusals + burst_refusals > 0`;

function matching({ db, tables: { usage, customers } }: Queries, filter: UsageFilter) {
  const { api, since, until } = filter;
  const ofApi = and(eq(customers.id, usage.customerId), equalIfGiven(customers.api, api));
  const ofCustomer = equalIfGiven(usage.customerId, filter.customer);
  // Refusals are few, so their own index is the narrower one even for one customer.
  return and(
    gte(usage.minute, since),
    until === undefined ? undefined : lt(usage.minute, until),
    filter.refused ? unindexed(ofCustomer) : ofCustomer,
    equalIfGiven(usage.apiKeyId, filter.apiKey),
    equalIfGiven(usage.pool, filter.pool),
    filter.refused ? REFUSED : undefined,
    api === undefined ? undefined : exists(db.select({ id: customers.id }).from(customers).where(ofApi)),
  );
}

const refusals = ({ tables: { usage } }: Queries) => ({
  windowRefusals: sum(usage.windowRefusals).mapWith(Number),
  burstRefusals: sum(usage.burstRefusals).mapWith(Number),
});

/** Customers with a matching minute, newest first, from the ID `from` down. */
export function customersSeen(q: Queries, { api, ...filter }: UsageFilter, from: string | undefined, limit: number) {
  const { customers, usage } = q.tables;
  const callers = (own?: ReturnType<typeof eq>) =>
    q.db
      .select({ id: usage.customerId })
      .from(usage)
      .where(and(own, matching(q, filter)));
  // Refusals are few and have an index. Calls are many, so there each customer is looked up, until the page is full.
  const seen = filter.refused ? inArray(customers.id, callers()) : exists(callers(eq(usage.customerId, customers.id)));
  return q.db
    .select()
    .from(customers)
    .where(and(equalIfGiven(customers.api, api), from === undefined ? undefined : lte(customers.id, from), seen))
    .orderBy(desc(customers.id))
    .limit(limit);
}

export function usageOfCustomers(q: Queries, ids: string[], filter: UsageFilter) {
  const { customerId, apiKeyId, pool } = q.tables.usage;
  const theirs = inArray(customerId, ids);
  return q.db
    .select({ customerId, apiKeyId, pool, ...refusals(q) })
    .from(q.tables.usage)
    .where(and(filter.refused ? unindexed(theirs) : theirs, matching(q, filter)))
    .groupBy(customerId, apiKeyId, pool);
}

export const customersWithIds = ({ db, tables: { customers } }: Queries, ids: string[]) =>
  db.select().from(customers).where(inArray(customers.id, ids));

/** The minute of the row that has `skip` newer ones before it. */
export async function minuteAfterSkipping(q: Queries, filter: UsageFilter, skip: number) {
  const { usage } = q.tables;
  const newest = q.db
    .select({ minute: usage.minute })
    .from(usage)
    .where(matching(q, filter))
    .orderBy(desc(usage.minute));
  return (await newest.limit(1).offset(skip))[0]?.minute;
}

export type MinutePosition = [minute: number, customerId: string, apiKeyId: string, pool: string];

/** Summed over nodes, newest first. It sorts every row that matches, so the filter's span must be short. */
export function usageMinutes(q: Queries, filter: UsageFilter, before: MinutePosition | undefined, limit: number) {
  const { minute, customerId, apiKeyId, pool } = q.tables.usage;
  const order = [minute, customerId, apiKeyId, pool];
  return q.db
    .select({
      minute,
      customerId,
      apiKeyId,
      pool,
      admitted: sum(q.tables.usage.admitted).mapWith(Number),
      ...refusals(q),
    })
    .from(q.tables.usage)
    .where(and(matching(q, filter), before && sql`${order} < ${before}`))
    .groupBy(...order)
    .orderBy(...order.map((column) => desc(column)))
    .limit(limit);
}

export function refusalsOverTime(q: Queries, filter: UsageFilter, stepMs: number) {
  const at = startOfStep(q.tables.usage.minute, stepMs);
  return q.db
    .select({ at, ...refusals(q) })
    .from(q.tables.usage)
    .where(matching(q, { ...filter, refused: true }))
    .groupBy(at);
}

/** For each step, the most calls that were admitted in one minute. */
export function busiestMinutes(q: Queries, filter: UsageFilter, stepMs: number) {
  const { usage } = q.tables;
  const minutes = q.db
    .select({ minute: usage.minute, admitted: sum(usage.admitted).as("admitted") })
    .from(usage)
    .where(matching(q, filter))
    .groupBy(usage.minute)
    .as("minutes");
  const at = startOfStep(minutes.minute, stepMs);
  return q.db
    .select({ at, admitted: max(minutes.admitted).mapWith(Number) })
    .from(minutes)
    .groupBy(at);
}
