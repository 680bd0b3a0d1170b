import { z } from "zod";
import type { IdRange, PageArgs } from "../../db/queries/paging.ts";
import { integer, time } from "../base/fields.ts";
import { decodeCursor, type Page, toPage } from "../base/util/cursor.ts";
import { idBoundary } from "../base/util/ids.ts";

const paging = {
  limit: integer().min(1).max(200).default(50),
  cursor: z.string().max(2000).optional().describe("The `next_cursor` of the page before."),
};

/** A list's query: its filters, all optional, with `limit` and `cursor`. */
export const listInput = <Filters extends z.ZodRawShape>(filters: Filters) =>
  z.strictObject(filters).partial().extend(paging);

export const pageOf = <Item extends z.ZodType>(item: Item) =>
  z.object({ data: z.array(item), has_more: z.boolean(), next_cursor: z.string().nullable() });

/** Filters to spread into a `listInput`. */
export const timeRange = {
  since: time.describe("From this time on, in ISO 8601."),
  until: time.describe("Before this time, in ISO 8601."),
};

/** The IDs with this prefix that were made in a `timeRange`. */
export const idRange = (prefix: string, { since, until }: { since?: number; until?: number }): IdRange => ({
  from: since === undefined ? undefined : idBoundary(prefix, since),
  to: until === undefined ? undefined : idBoundary(prefix, until),
});

interface ListContext {
  name: string;
  params: object;
  input: { limit: number; cursor?: string };
}

/** `fetch` gives up to `limit` rows whose IDs sort below `before`, highest first. */
export async function paginate<Row extends { id: string }, Item>(
  { name, params, input: { limit, cursor } }: ListContext,
  fetch: (page: PageArgs) => Promise<Row[]>,
  present: (row: Row) => Item,
): Promise<Page<Item>> {
  const scope = [name, ...Object.values(params)].join(" ");
  const rows = await fetch({ before: decodeCursor(scope, cursor), limit: limit + 1 });
  return toPage(rows, { scope, limit }, ({ id }) => id, present);
}

/** For a list that comes from the config, in its own order. */
export function paginateAll<Item>(context: ListContext, items: Item[]): Promise<Page<Item>> {
  const rows = items.map((item, i) => ({ id: `${i + 1}`, item }));
  const fetch = async ({ before = "0", limit }: PageArgs) => rows.slice(Number(before), Number(before) + limit);
  return paginate(context, fetch, ({ item }) => item);
}
