import { and, count, desc, eq, lt, sql } from "drizzle-orm";
import { prepared, type Queries } from "../session.ts";
import type { Tables } from "../tables/index.ts";

export type RecordKey = { customerId: string; collection: string; id: string };

export interface RecordFilter {
  customerId: string;
  collection: string;
  /** Pieces of text that the stored value must hold. */
  containing: string[];
}

const hasKey = (records: Tables["records"]) =>
  and(
    eq(records.customerId, sql.placeholder("customerId")),
    eq(records.collection, sql.placeholder("collection")),
    eq(records.id, sql.placeholder("id")),
  );

const byKey = prepared(({ db, tables: { records } }) => {
  const fits = sql`octet_length(${records.value}) <= ${sql.placeholder("maxBytes")}`;
  const value = sql<string | null>`case when ${fits} then ${records.value} end`;
  return db.select({ version: records.version, value }).from(records).where(hasKey(records));
});

/** A value over `maxBytes` comes as null. */
export const getRecord = async (q: Queries, args: RecordKey & { maxBytes: number }) =>
  (await byKey(q).execute(args))[0];

const deletion = prepared(({ db, tables: { records } }) => db.delete(records).where(hasKey(records)));

export async function deleteRecord(q: Queries, key: RecordKey) {
  await deletion(q).execute(key);
}

const matches = ({ tables: { records }, dialect }: Queries, { customerId, collection, containing }: RecordFilter) =>
  and(
    eq(records.customerId, customerId),
    eq(records.collection, collection),
    ...containing.map((part) => dialect.contains(records.value, part)),
  );

export function listRecords(q: Queries, args: RecordFilter & { before?: string; offset: number; limit: number }) {
  const { position, value } = q.tables.records;
  return q.db
    .select({ position, value })
    .from(q.tables.records)
    .where(and(matches(q, args), args.before === undefined ? undefined : lt(position, args.before)))
    .orderBy(desc(position))
    .limit(args.limit)
    .offset(args.offset);
}

export async function countRecords(q: Queries, filter: RecordFilter) {
  const [row] = await q.db.select({ count: count() }).from(q.tables.records).where(matches(q, filter));
  return row?.count ?? 0;
}
