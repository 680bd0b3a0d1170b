import { touchApiKeys } from "../../../db/queries/customers.ts";
import { addReplays } from "../../../db/queries/operations.ts";
import { setOutcome } from "../../../db/queries/requests.ts";
import type { Deletion } from "../../../db/queries/retention.ts";
import { deleteOldestRollups, deleteRequestsBefore } from "../../../db/queries/retention.ts";
import type { Queries } from "../../../db/session.ts";
import type { RequestRow, Row } from "../../../db/tables/index.ts";
import { TRAFFIC_PERIODS } from "../../../db/tables/log.ts";
import { groupBy } from "../../base/util/group.ts";
import { idBoundary } from "../../base/util/ids.ts";
import { minuteOf } from "../../base/util/time.ts";

export interface Replays {
  customerId: string;
  operationId: string;
  count: number;
}

export interface LogBatch {
  requests: RequestRow[];
  /** Rows of streams that did not end as they began. */
  amended?: RequestRow[];
  traffic: Row<"traffic">[];
  usage: Row<"usage">[];
  replays: Replays[];
  usedApiKeys: string[];
  now: number;
}

export async function appendLog(q: Queries, batch: LogBatch): Promise<void> {
  await countReplays(q, batch.replays);
  for (const row of batch.requests) q.requests.insert(row);
  for (const row of batch.amended ?? []) await setOutcome(q, row);
  for (const { table, ms } of TRAFFIC_PERIODS)
    for (const row of batch.traffic) q[table].insert({ ...row, minute: row.minute - (row.minute % ms) });
  for (const row of batch.usage) q.usage.insert(row);
  if (batch.usedApiKeys.length > 0) await touchApiKeys(q, batch.usedApiKeys, batch.now);
}

async function countReplays(q: Queries, replays: Replays[]): Promise<void> {
  await q.customers.load(replays.map(({ customerId }) => [customerId]));
  for (const [count, alike] of groupBy(replays, ({ count }) => count)) {
    const ids = alike.map(({ operationId }) => operationId);
    await addReplays(q, ids, count);
  }
}

/** One bounded step of retention. */
export async function pruneLog(q: Queries, { before, limit }: { before: number; limit: number }): Promise<Deletion> {
  const { deleted, more } = await deleteRequestsBefore(q, idBoundary("req", before), limit);
  return { deleted, more: (await deleteOldestRollups(q, minuteOf(before))) || more };
}
