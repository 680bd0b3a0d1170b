import { deleteRecord, getRecord } from "../../../db/queries/records.ts";
import type { Queries } from "../../../db/session.ts";

export interface StagedRecords {
  /** The version is null for a record that was not there. */
  reads: { collection: string; id: string; version: string | null }[];
  /** The value is null for a deletion. */
  writes: { collection: string; id: string; version: string; value: string | null }[];
}

/** Under the customer's lock. False, with nothing written, if a record has changed since it was read. */
export async function commitRecords(q: Queries, customerId: string, staged: StagedRecords): Promise<boolean> {
  for (const { collection, id, version } of staged.reads) {
    const current = await getRecord(q, { customerId, collection, id, maxBytes: 0 });
    if ((current?.version ?? null) !== version) return false;
  }
  for (const { collection, id, version, value } of staged.writes) {
    if (value === null) await deleteRecord(q, { customerId, collection, id });
    else q.records.insert({ customerId, collection, id, position: version, version, value });
  }
  return true;
}
