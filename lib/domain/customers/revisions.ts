import { changesAfter, recordChange } from "../../../db/queries/caller-changes.ts";
import { readSetting, takeLock, writeSetting } from "../../../db/queries/settings.ts";
import type { Queries } from "../../../db/session.ts";

const REVISION = "revision";
/** A node that has missed more changes than this forgets every caller. */
const KEPT_CHANGES = 1000;

export const currentRevision = async (q: Queries) => (await readSetting(q, REVISION)) ?? "0";

/**
 * Makes every node forget the callers that it has cached: one customer's, or with null everyone's. Any command that
 * changes an API key, a customer's plan, limits or standing, or a plan's limits, calls this.
 */
export async function announceChange(q: Queries, { customerId }: { customerId: string | null }): Promise<void> {
  // The lock makes revisions commit in their order, so that a node that has seen one has seen all before it.
  await takeLock(q, "callers");
  const revision = (Number(await currentRevision(q)) || 0) + 1;
  await recordChange(q, { revision, customerId }, KEPT_CHANGES);
  await writeSetting(q, REVISION, `${revision}`);
}

/** The customers that changed between two revisions. Null if the change was everyone's, or if that cannot be told. */
export async function changedCustomers(q: Queries, known: string | null, current: string): Promise<string[] | null> {
  const [from, to] = [Number(known ?? Number.NaN), Number(current)];
  if (!(from < to)) return null;
  const ids = (await changesAfter(q, from, to)).flatMap(({ customerId }) => customerId ?? []);
  return ids.length === to - from ? ids : null;
}
