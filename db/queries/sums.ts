import { type SQLWrapper, sql } from "drizzle-orm";

/** A sum that is 0 over no rows, and a number on both databases. */
export const total = (value: SQLWrapper) => sql<number>`coalesce(sum(${value}), 0)`;

/**
 * For amounts that are summed over many customers or calls, which no bound keeps small. It is exact up to the largest
 * whole number that JavaScript holds exactly, and stops there. As whole numbers, SQLite would fail past 2^63.
 */
export const cappedTotal = (value: SQLWrapper) =>
  total(sql`cast(${value} as double precision)`).mapWith((sum) => Math.min(sum, Number.MAX_SAFE_INTEGER));
