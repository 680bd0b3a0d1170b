import { sql } from "drizzle-orm";
import type { PgColumn, PgTable } from "drizzle-orm/pg-core";
import { prepared, type Queries } from "../session.ts";
import type { Tables } from "../tables/index.ts";
import { LIMIT } from "./paging.ts";

/** A table of work, with an index on `(owner, runAt)` where `runAt` is not null. */
interface Queue {
  table: PgTable;
  owner: PgColumn;
  runAt: PgColumn;
}

/**
 * Makes the query for the first `limit` owners past `after`, by ID, that have work due. It hops from owner to owner in
 * the index, where a plain scan would read every row that is backing off, at every poll.
 */
export function ownersWithDueWork(queueIn: (tables: Tables) => Queue) {
  const query = prepared(({ db, tables }) => {
    const { table, owner, runAt } = queueIn(tables);
    const ownerPast = (previous: unknown) =>
      sql`(select ${owner} from ${table} where ${runAt} is not null and ${owner} > ${previous} order by ${owner}, ${runAt} limit 1)`;
    const firstRunAt = sql`(select min(${runAt}) from ${table} where ${runAt} is not null and ${owner} = hops.owner)`;
    return db.select({ owner: sql<string>`owner` }).from(sql`(
      with recursive hops(owner) as (
        select ${ownerPast(sql.placeholder("after"))}
        union all
        select ${ownerPast(sql`hops.owner`)} from hops where hops.owner is not null
      )
      select owner from hops where ${firstRunAt} <= ${sql.placeholder("now")} limit ${LIMIT}
    ) as due`);
  });
  return async (q: Queries, after: string, now: number, limit: number) =>
    (await query(q).execute({ after, now, limit })).map(({ owner }) => owner);
}
