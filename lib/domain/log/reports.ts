import type { StoredBody } from "../../../db/large-body.ts";
import { wholeBody } from "../../../db/queries/bodies.ts";
import { findKeys, type KeyFilter, storedAnswer } from "../../../db/queries/idempotency-keys.ts";
import { storedRequest } from "../../../db/queries/operations.ts";
import {
  admittedCalls,
  customerNames,
  entriesOfRequests,
  findRequests,
  type RequestFilter,
  type WindowOfCalls,
} from "../../../db/queries/requests.ts";
import type { Scan } from "../../../db/queries/scan.ts";
import type { Queries } from "../../../db/session.ts";
import { maskTarget } from "../../base/util/mask.ts";
import { type DoubleChargeSearch, findDoubleCharges } from "../billing/double-charges.ts";
import { isBound } from "../operations/states.ts";
import { showBody, showHeaders } from "./bodies.ts";
import { sideBySide } from "./compare.ts";
import { groupConflicts } from "./conflicts.ts";
import { searchRequests } from "./find.ts";
import { locateRequest, traceOperation, whyAbsent } from "./trace.ts";

export { auditChoices } from "../../../db/queries/audit.ts";
export { listDisabledEndpoints } from "../../../db/queries/delivery-lists.ts";
export { findBulkTargets } from "../../../db/queries/idempotency-keys.ts";
export { search } from "./search.ts";

const TIMELINE_CALLS = 100;
const MAX_WINDOW_CALLS = 50_000;

async function withCustomers<Row extends { customerId: string | null }>(q: Queries, rows: Row[]) {
  const ids = rows.map(({ customerId }) => customerId);
  const customers = await customerNames(q, ids);
  return rows.map((row) => ({ ...row, customer: customers.get(row.customerId ?? "") }));
}

/** What a request was charged is read from the ledger, since a late answer or a job is charged after it is logged. */
async function withAmounts<Row extends { id: string }>(q: Queries, rows: Row[], requestOf = (row: Row) => row.id) {
  const entries = await entriesOfRequests(q, rows.map(requestOf));
  const amounts = new Map<string, number>();
  for (const { kind, requestId, amount } of entries) {
    amounts.set(`${kind} ${requestId}`, (amounts.get(`${kind} ${requestId}`) ?? 0) + Math.abs(amount));
  }
  const costs = new Map(entries.flatMap((entry) => (entry.cost === null ? [] : [[entry.requestId, entry] as const])));
  return rows.map((row) => ({
    ...row,
    costed: costs.get(requestOf(row)),
    charged: amounts.get(`charge ${requestOf(row)}`) ?? 0,
    refunded: amounts.get(`refund ${requestOf(row)}`) ?? 0,
  }));
}

export async function listRequests(q: Queries, { filter, scan }: { filter: RequestFilter; scan: Scan }) {
  const { rows, stoppedAt } = await searchRequests(q, filter, scan);
  return { rows: await withAmounts(q, await withCustomers(q, rows)), stoppedAt };
}

export async function listKeys(q: Queries, { filter, scan, now }: { filter: KeyFilter; scan: Scan; now: number }) {
  const { rows, stoppedAt } = await findKeys(q, filter, scan, now);
  return { rows: await withCustomers(q, rows), stoppedAt };
}

const withWholeBody = async <Message extends { body: StoredBody | null }>(
  q: Queries,
  customerId: string,
  message: Message | null,
) => message && { ...message, body: await wholeBody(q, customerId, message.body) };

/** All that is known of an operation. Its bodies are masked here, so that no secret leaves the store's thread. */
async function operationFile(q: Queries, operationId: string | null, now: number) {
  const trace = await traceOperation(q, operationId);
  const { operation } = trace;
  const bound = operation !== undefined && isBound(operation, now);
  // An operation that has expired is as good as gone, whether or not the sweeper has come by.
  const kept =
    operation && (bound || operation.keepUntil === null || operation.keepUntil > now) ? operation : undefined;
  const request = kept ? await withWholeBody(q, kept.customerId, await storedRequest(q, kept.id)) : null;
  const answer = kept ? await withWholeBody(q, kept.customerId, await storedAnswer(q, kept.id)) : null;
  const scan = { limit: TIMELINE_CALLS + 1, reach: TIMELINE_CALLS + 1 };
  const calls = operationId === null ? [] : (await listRequests(q, { filter: { operation: operationId }, scan })).rows;

  const file = {
    ...trace,
    bound,
    timeline: { calls: calls.slice(0, TIMELINE_CALLS).reverse(), hasEarlier: calls.length > TIMELINE_CALLS },
    storedRequest: request && {
      method: request.method,
      path: maskTarget(request.target),
      headers: showHeaders(request.headers),
      body: showBody(request.body, request.headers),
      body_omitted: request.bodyOmitted === true,
    },
    storedAnswer: answer && {
      status: answer.status,
      headers: showHeaders(answer.headers),
      body: showBody(answer.body, answer.headers),
      body_omitted: answer.body === null,
    },
  };
  return { file, request };
}

export type OperationFile = Awaited<ReturnType<typeof operationFile>>["file"];

/** Null unless the operation is one that `listKeys` shows. */
export async function getKey(q: Queries, { id, now }: { id: string; now: number }) {
  const { file } = await operationFile(q, id, now);
  const [key] = await withCustomers(q, file.operation && file.bound ? [file.operation] : []);
  return key ? { ...file, key } : null;
}

export async function getRequest(
  q: Queries,
  { id, now, retentionMs }: { id: string; now: number; retentionMs: number },
) {
  const found = await locateRequest(q, id, now);
  const [request] = await withAmounts(q, await withCustomers(q, found ? [found.request] : []));
  if (!found || !request) return { absent: await whyAbsent(q, id, now, retentionMs) };
  const { file, request: first } = await operationFile(q, request.operationId, now);
  const comparison = request.outcome === "conflict" ? await sideBySide(first, request.diff ?? []) : null;
  return { ...file, request, source: found.source, comparison };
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
