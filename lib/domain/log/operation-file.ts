import type { StoredBody } from "../../../db/large-body.ts";
import { wholeBody } from "../../../db/queries/bodies.ts";
import { storedAnswer } from "../../../db/queries/idempotency-keys.ts";
import { storedRequest } from "../../../db/queries/operations.ts";
import type { Queries } from "../../../db/session.ts";
import { maskTarget } from "../../base/util/mask.ts";
import { isBound } from "../operations/states.ts";
import { showBody, showHeaders } from "./bodies.ts";
import { sideBySide } from "./compare.ts";
import { listRequests } from "./reports.ts";
import { withAmounts, withCustomers } from "./rows.ts";
import { locateRequest, traceOperation, whyAbsent } from "./trace.ts";

const TIMELINE_CALLS = 100;

const withWholeBody = async <Message extends { body: StoredBody | null }>(
  q: Queries,
  customerId: string,
  message: Message | null,
) => message && { ...message, body: await wholeBody(q, customerId, message.body) };

/** An operation's latest calls, oldest first. */
export async function timelineOf(q: Queries, operationId: string | null) {
  const scan = { limit: TIMELINE_CALLS + 1, reach: TIMELINE_CALLS + 1 };
  const calls = operationId === null ? [] : (await listRequests(q, { filter: { operation: operationId }, scan })).rows;
  return { calls: calls.slice(0, TIMELINE_CALLS).reverse(), hasEarlier: calls.length > TIMELINE_CALLS };
}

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

  const file = {
    ...trace,
    bound,
    timeline: await timelineOf(q, operationId),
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
