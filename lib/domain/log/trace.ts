import { operationBegunBy, operationSummary } from "../../../db/queries/idempotency-keys.ts";
import { ledgerOfOperation } from "../../../db/queries/ledger.ts";
import {
  customerNames,
  entriesOfRequests,
  jobSummary,
  requestById,
  unloggedCalls,
} from "../../../db/queries/requests.ts";
import type { Queries } from "../../../db/session.ts";
import { idBoundary, timeOfId } from "../../base/util/ids.ts";
import { DAY, MINUTE, minuteOf, SECOND } from "../../base/util/time.ts";
import { formatDuration } from "../../base/util/units.ts";
import type { KnownRequest, RequestFacts, Trace } from "../explain/facts.ts";
import { counted, when } from "../explain/words.ts";

/** A row that another node has not written by now is not on its way. */
const LOG_LAG_MS = 2 * SECOND;
/** How far after a request its operation is looked for. */
const OPERATION_SEARCH = { ms: 10 * MINUTE, rows: 20_000 };

const NOT_LOGGED = {
  api: null,
  customerId: null,
  apiKeyId: null,
  address: null,
  method: null,
  target: null,
  status: null,
  durationMs: null,
  pool: null,
  poolLimit: null,
  poolUsed: null,
  error: null,
  diff: null,
};

/** Finds a request in the log; failing that, by its charge, which is kept for good, or by the operation that it began. */
export async function locateRequest(
  q: Queries,
  id: string,
  now: number,
): Promise<Pick<RequestFacts, "request" | "source"> | undefined> {
  const logged = await requestById(q, id);
  if (logged) return { request: logged, source: "log" };
  const at = timeOfId(id);
  if (at === undefined || at > now - LOG_LAG_MS) return undefined;

  const charge = (await entriesOfRequests(q, [id])).find(({ kind }) => kind === "charge");
  if (charge) {
    const { customerId, route, key, operationId, amount } = charge;
    const api = (await customerNames(q, [customerId])).get(customerId)?.api ?? null;
    const known = { id, at, api, customerId, route, key, operationId, price: -amount };
    return { request: { ...NOT_LOGGED, ...known, outcome: "executed" }, source: "ledger" };
  }

  const range = { from: idBoundary("op", at), before: idBoundary("op", at + OPERATION_SEARCH.ms) };
  const operationId = await operationBegunBy(q, id, range, OPERATION_SEARCH.rows);
  const operation = operationId === undefined ? undefined : await operationSummary(q, operationId);
  if (!operation) return undefined;
  const { api, customerId, route, key, state, reserved } = operation;
  const known = { id, at, api, customerId, route, key, operationId: operation.id, price: reserved ?? 0 };
  const outcome: KnownRequest["outcome"] =
    state === "running" ? "in_progress" : state === "completed" ? "executed" : "error";
  return { request: { ...NOT_LOGGED, ...known, outcome }, source: "operation" };
}

/** An operation as it stands, with its job and its ledger, as far as each is there. */
export async function traceOperation(q: Queries, operationId: string | null): Promise<Trace> {
  if (operationId === null) return { ledger: [] };
  const operation = await operationSummary(q, operationId);
  const job = operation?.jobId ? await jobSummary(q, operation.jobId) : undefined;
  return { operation, job, ledger: await ledgerOfOperation(q, operationId) };
}

export const ABSENCE_REASONS = ["past_retention", "flood", "unknown", "no_id"] as const;

export interface Absence {
  reason: (typeof ABSENCE_REASONS)[number];
  message: string;
}

/** Why `locateRequest` found nothing. An ID says when it was made, and that is often enough to tell. */
export async function whyAbsent(q: Queries, id: string, now: number, retentionMs: number): Promise<Absence> {
  const at = id.startsWith("req_") ? timeOfId(id) : undefined;
  if (at === undefined || at > now + DAY) {
    const message = "That is not a request ID of this gateway's. One is req_ and 26 letters and digits.";
    return { reason: "unknown", message };
  }
  const made = `Request ${id} was made ${when(at)}`;
  const uncharged = "It was not charged: a charge would be in the ledger, which is kept for good.";
  if (at < now - retentionMs) {
    const message = `${made}, and is past the request log's retention of ${formatDuration(retentionMs)}. ${uncharged}`;
    return { reason: "past_retention", message };
  }
  const unlogged = await unloggedCalls(q, minuteOf(at));
  if (unlogged > 0) {
    const flood = `${counted(unlogged, "call")} in that minute got no row in the log`;
    return {
      reason: "flood",
      message: `${made}, and was probably a refusal dropped in a flood: ${flood}. ${uncharged}`,
    };
  }
  const message = `The log has no request ${id}, and the ledger no charge for it. It may be unanswered so far, mistyped, or from another installation.`;
  return { reason: "unknown", message };
}
