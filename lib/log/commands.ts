import { touchApiKeys } from "../../db/queries/customers.ts";
import { deleteOldestRollups, deleteRequestsBefore } from "../../db/queries/retention.ts";
import type { Queries } from "../../db/session.ts";
import type { RequestRow, Row } from "../../db/tables/index.ts";
import { idBoundary } from "../util/ids.ts";
import { minuteOf } from "../util/time.ts";

export interface LogBatch {
  requests: RequestRow[];
  traffic: Row<"traffic">[];
  usage: Row<"usage">[];
  usedApiKeys: string[];
  now: number;
}

export async function appendLog(q: Queries, batch: LogBatch): Promise<void> {
  for (const row of batch.requests) q.requests.insert(row);
  for (const row of batch.traffic) q.traffic.insert(row);
  for (const row of batch.usage) q.usage.insert(row);
  if (batch.usedApiKeys.length > 0) await touchApiKeys(q, batch.usedApiKeys, batch.now);
}

/** One bounded step of retention. True if there may be more to do. */
export async function pruneLog(q: Queries, { before, limit }: { before: number; limit: number }): Promise<boolean> {
  const requests = await deleteRequestsBefore(q, idBoundary("req", before), limit);
  return (await deleteOldestRollups(q, minuteOf(before))) || requests === limit;
}
