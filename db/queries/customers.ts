import { and, eq, gt, inArray, isNull, or, sql } from "drizzle-orm";
import { prepared, type Queries } from "../session.ts";
import type { Customer, Row } from "../tables/index.ts";

const byApiKey = prepared(({ db, tables: { apiKeys, customers } }) =>
  db
    .select({ apiKey: apiKeys, customer: customers })
    .from(apiKeys)
    .innerJoin(customers, eq(customers.id, apiKeys.customerId))
    .where(and(eq(apiKeys.hash, sql.placeholder("hash")), eq(apiKeys.api, sql.placeholder("api")))),
);

export const customerByApiKey = async (q: Queries, api: string, hash: string) =>
  (await byApiKey(q).execute({ api, hash }))[0];

const byExternalId = prepared(({ db, tables: { customers } }) =>
  db
    .select()
    .from(customers)
    .where(and(eq(customers.externalId, sql.placeholder("externalId")), eq(customers.api, sql.placeholder("api")))),
);

export const customerByExternalId = async (q: Queries, api: string, externalId: string) =>
  (await byExternalId(q).execute({ api, externalId }))[0];

const byId = prepared(({ db, tables: { customers } }) =>
  db
    .select()
    .from(customers)
    .where(eq(customers.id, sql.placeholder("id"))),
);

/** Without the lock that `q.customers.get` takes, so it serves the reading lanes. */
export const peekCustomer = async (q: Queries, id: string) => (await byId(q).execute({ id }))[0];

/** False if the external ID is taken, which another node may have done a moment ago. */
export async function insertCustomer({ db, tables: { customers } }: Queries, customer: Customer) {
  return (await db.insert(customers).values(customer).onConflictDoNothing().returning({ id: customers.id })).length > 0;
}

/** False if the API has a key with that secret already. */
export async function insertApiKey({ db, tables: { apiKeys } }: Queries, apiKey: Row<"apiKeys">) {
  return (await db.insert(apiKeys).values(apiKey).onConflictDoNothing().returning({ id: apiKeys.id })).length > 0;
}

export async function touchApiKeys({ db, tables: { apiKeys } }: Queries, ids: string[], now: number) {
  await db
    .update(apiKeys)
    .set({ lastUsedAt: now })
    .where(
      and(
        inArray(apiKeys.id, ids),
        isNull(apiKeys.revokedAt),
        or(isNull(apiKeys.expiresAt), gt(apiKeys.expiresAt, now)),
      ),
    );
}

export const plansInUse = ({ db, tables: { customers } }: Queries) =>
  db
    .select({ api: customers.api, plan: customers.plan, customers: sql<number>`count(*)` })
    .from(customers)
    .groupBy(customers.api, customers.plan);

export const planEdits = ({ db, tables }: Queries) => db.select().from(tables.planLimits);

export const apiKeyById = async ({ db, tables: { apiKeys } }: Queries, id: string) =>
  (await db.select().from(apiKeys).where(eq(apiKeys.id, id)))[0];
