import type { z } from "zod";
import type { Found, Scan } from "../../db/queries/scan.ts";
import { timestamp } from "../base/fields.ts";
import { decodeCursor, encodeCursor, toPage } from "../base/util/cursor.ts";
import { timeOfBoundary } from "../base/util/ids.ts";
import { iso } from "../base/util/time.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { idRange, pageOf } from "./list.ts";

/** How many rows one page looks through at most, by their IDs' prefix, so that it answers within 100 ms. */
export const REACH = { req: 60_000, op: 30_000, led: 4000 };

export const scannedPageOf = <Item extends z.ZodType>(item: Item) =>
  pageOf(item).extend({
    searched_back_to: timestamp
      .nullable()
      .describe("Set if the page is short because the search paused here. `next_cursor` goes on from there."),
  });

interface ScanContext {
  name: string;
  input: { limit: number; cursor?: string; since?: number; until?: number };
}

/** Like `paginate`, for a list whose rows have IDs with `prefix` and which may stop before its page is full. */
export async function paginateScan<Row extends { id: string }, Item>(
  { name: scope, input }: ScanContext,
  prefix: keyof typeof REACH,
  fetch: (scan: Scan) => Promise<Found<Row>>,
  present: (row: Row) => Item,
) {
  const { from, to } = idRange(prefix, input);
  // SQLite would search its index by only one of two upper bounds.
  const [before] = [decodeCursor(scope, input.cursor), to].sort();
  const { rows, stoppedAt } = await fetch({ from, before, limit: input.limit + 1, reach: REACH[prefix] });
  const page = toPage(rows, { scope, limit: input.limit }, ({ id }) => id, present);
  if (page.has_more || stoppedAt === null) return { ...page, searched_back_to: null };
  const paused = { has_more: true, next_cursor: encodeCursor(scope, stoppedAt) };
  return { ...page, ...paused, searched_back_to: iso(timeOfBoundary(stoppedAt)) };
}

/** Writes this node's waiting log rows, so that a call is found the moment it is answered. A read goes on without. */
export const catchUpLog = ({ log }: Pick<Runtime, "log">, rollups = false) => log.flush(rollups).catch(() => {});
