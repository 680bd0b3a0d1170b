import { and, gt, lte, not, sql } from "drizzle-orm";
import type { PgColumn, PgTable } from "drizzle-orm/pg-core";
import { prepared, type Queries } from "../session.ts";
import type { Tables } from "../tables/index.ts";
import { LIMIT } from "./paging.ts";

/** A table of work, with an index on `(owner, runAt)` and one on `(runAt, owner)`, where `runAt` is not null. */
interface Queue {
  table: PgTable;
  id: PgColumn;
  owner: PgColumn;
  runAt: PgColumn;
}

export type DueArgs = { now: number; limit: number; except: string[] };

/** For a prepared query that takes `DueArgs`. */
export const isDue = ({ dialect }: Queries, { id, runAt }: Pick<Queue, "id" | "runAt">) =>
  and(lte(runAt, sql.placeholder("now")), not(dialect.oneOf(id, sql.placeholder("except"))));

/** How many owners with nothing due are passed over before the other index is tried. */
const SPARE_HOPS = 50;

/**
 * Makes the query for the first `limit` owners past `after`, by ID, that have work due. Hopping from owner to owner is
 * quick however much work each has, but not if many owners are only waiting. Then it reads the work that is due.
 */
export function ownersWithDueWork(queueIn: (tables: Tables) => Queue) {
  const anyDue = prepared((q) => {
    const queue = queueIn(q.tables);
    return q.db
      .select({ runAt: queue.runAt })
      .from(queue.table)
      .where(isDue(q, queue))
      .orderBy(queue.runAt)
      .limit(LIMIT);
  });

  const hop = prepared((q) => {
    const queue = queueIn(q.tables);
    const { table, owner, runAt } = queue;
    const ownerPast = (previous: unknown) =>
      sql`(select ${owner} from ${table} where ${runAt} is not null and ${owner} > ${previous} order by ${owner}, ${runAt} limit 1)`;
    const firstDue = sql`(select ${runAt} from ${table} where ${owner} = hops.owner and ${isDue(q, queue)} order by ${runAt} limit 1)`;
    return q.db.select({ owner: sql<string>`owner`, due: sql<number | null>`due` }).from(sql`(
      with recursive hops(owner) as (
        select ${ownerPast(sql.placeholder("after"))}
        union all
        select ${ownerPast(sql`hops.owner`)} from hops where hops.owner is not null
      )
      select owner, ${firstDue} as due from hops where owner is not null limit ${LIMIT}
    ) as found`);
  });

  const scan = prepared((q) => {
    const queue = queueIn(q.tables);
    // As an expression, or a planner would walk the first index for the sake of its order.
    const owner = sql<string>`${queue.owner} || ''`;
    return q.db
      .selectDistinct({ owner })
      .from(queue.table)
      .where(and(isDue(q, queue), gt(owner, sql.placeholder("after"))))
      .orderBy(owner)
      .limit(LIMIT);
  });

  return async (q: Queries, args: DueArgs & { after: string }) => {
    // This is all that an idle node asks.
    if ((await anyDue(q).execute({ ...args, limit: 1 })).length === 0) return [];
    const hops = await hop(q).execute({ ...args, limit: args.limit + SPARE_HOPS });
    const found = hops.filter(({ due }) => due !== null).slice(0, args.limit);
    const enough = found.length === args.limit || hops.length < args.limit + SPARE_HOPS;
    return (enough ? found : await scan(q).execute(args)).map(({ owner }) => owner);
  };
}
