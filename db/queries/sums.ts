import { type SQLWrapper, sql } from "drizzle-orm";

/** A sum that is 0 over no rows, and a number on both databases. */
export const total = (value: SQLWrapper) => sql<number>`coalesce(sum(${value}), 0)`;
