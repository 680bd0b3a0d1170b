import { and, type Column, eq, gte, lte, or, sql } from "drizzle-orm";
import { NONE } from "../vocabulary.ts";
import { equalIfGiven } from "./paging.ts";

/** Each is one status, or a class such as 500 to 599. */
export type StatusRanges = [first: number, last: number][];

/** The one status that is asked for, if that is all. */
export const soleStatus = ([range, ...others]: StatusRanges = []) =>
  range && range[0] === range[1] && others.length === 0 ? range[0] : undefined;

export const statusIn = (column: Column, ranges: StatusRanges = []) =>
  or(...ranges.map(([first, last]) => and(gte(column, first), lte(column, last))));

/** Where no API or route matched, the log has null and the rollups have empty text. */
export const nameIs = (column: Column, name: string | undefined) =>
  name === NONE ? eq(sql`coalesce(${column}, '')`, "") : equalIfGiven(column, name);
