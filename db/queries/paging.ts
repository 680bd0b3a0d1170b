import { and, type Column, eq, gte, lt, type Placeholder, sql } from "drizzle-orm";

/** One page of a list that is ordered by ID, newest first. */
export interface PageArgs {
  before?: string;
  limit: number;
}

/** A span of time, as the IDs that bound it. */
export interface IdRange {
  from?: string;
  to?: string;
}

/** For a prepared query. Given a bare parameter here, SQLite would compile the query again at each use. */
export const LIMIT = sql`${sql.placeholder("limit")} + 0` as unknown as Placeholder;

/** A filter that was not given tests nothing. */
export const equalIfGiven = (column: Column, value: unknown) => (value === undefined ? undefined : eq(column, value));

export const withinPage = (id: Column, { before, from, to }: Partial<PageArgs> & IdRange) =>
  and(
    before === undefined ? undefined : lt(id, before),
    from === undefined ? undefined : gte(id, from),
    to === undefined ? undefined : lt(id, to),
  );
