import { findKeys, type KeyFilter } from "../../../db/queries/idempotency-keys.ts";
import { admittedCalls, findRequests, type RequestFilter, type WindowOfCalls } from "../../../db/queries/requests.ts";
import type { Scan } from "../../../db/queries/scan.ts";
import type { Queries } from "../../../db/session.ts";
import { type DoubleChargeSearch, findDoubleCharges } from "../billing/double-charges.ts";
import { groupConflicts } from "./conflicts.ts";
import { searchRequests } from "./find.ts";
import { withAmounts, withCustomers } from "./rows.ts";

export { auditChoices } from "../../../db/queries/audit.ts";
export { listDisabledEndpoints } from "../../../db/queries/delivery-lists.ts";
export { findBulkTargets } from "../../../db/queries/idempotency-keys.ts";

const MAX_WINDOW_CALLS = 50_000;

export async function listRequests(q: Queries, { filter, scan }: { filter: RequestFilter; scan: Scan }) {
  const { rows, stoppedAt } = await searchRequests(q, filter, scan);
  return { rows: await withAmounts(q, await withCustomers(q, rows)), stoppedAt };
}

export async function listKeys(q: Queries, { filter, scan, now }: { filter: KeyFilter; scan: Scan; now: number }) {
  const { rows, stoppedAt } = await findKeys(q, filter, scan, now);
  return { rows: await withCustomers(q, rows), stoppedAt };
}

export const listWindowCalls = (q: Queries, { window }: { window: WindowOfCalls }) =>
  admittedCalls(q, window, MAX_WINDOW_CALLS);

/** Groups the newest `scan.limit` conflicts, and gives the `groups` largest. */
export async function listConflictGroups(q: Queries, args: { filter: RequestFilter; scan: Scan; groups: number }) {
  const { rows, stoppedAt } = await findRequests(q, { ...args.filter, outcome: "conflict" }, args.scan);
  const groups = groupConflicts(rows);
  const largest = groups.slice(0, args.groups).map((group) => ({ ...group, customerId: group.latest.customerId }));
  return {
    groups: await withCustomers(q, largest),
    moreGroups: groups.length > args.groups,
    conflicts: rows.length,
    oldestSeen: rows.length === args.scan.limit ? (rows.at(-1)?.id ?? null) : stoppedAt,
  };
}

export async function listDoubleCharges(q: Queries, args: DoubleChargeSearch & { limit: number }) {
  const { rows, stoppedAt } = await findDoubleCharges(q, args);
  const page = rows.slice(0, args.limit).map(({ charge, ...double }) => ({ ...charge, ...double }));
  const refunded = await withAmounts(q, page, ({ requestId }) => requestId ?? "");
  const earlier = page.map(({ previous }) => previous);
  const previous = await withAmounts(q, earlier, ({ requestId }) => requestId ?? "");
  const doubles = refunded.map((row, i) => ({
    ...row,
    previous: { ...row.previous, refunded: previous[i]?.refunded ?? 0 },
  }));
  return { rows: await withCustomers(q, doubles), stoppedAt };
}
