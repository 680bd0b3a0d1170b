/** A customer's own requests, for the portal and for the `requests` builtin alike. */

import { z } from "zod";
import { OUTCOMES } from "../../db/vocabulary.ts";
import type { Api } from "../base/config/api.ts";
import { Problem } from "../base/contracts/problem.ts";
import { idempotencyKey, oneOf, statuses, text, timestamp } from "../base/fields.ts";
import { timeOfId } from "../base/util/ids.ts";
import { iso } from "../base/util/time.ts";
import { formatDuration } from "../base/util/units.ts";
import { explanationDocument, explanationShape } from "../domain/explain/document.ts";
import { explain } from "../domain/explain/explain.ts";
import { firstRequestId } from "../domain/explain/key.ts";
import { RETRY_BUGS } from "../domain/explain/retry-bugs.ts";
import { differenceSchema, requestDocument, requestSchema } from "../domain/log/document.ts";
import type { RetryBug } from "../domain/log/retry-bugs.ts";
import { tidyId } from "../domain/log/search-terms.ts";
import { COST_FIELDS } from "../domain/pricing/document.ts";
import { listInput, timeRange } from "../ops/list.ts";
import { catchUpLog, paginateScan } from "../ops/scan.ts";
import type { NodeParts } from "../runtime/runtime.ts";
import { picked } from "./call.ts";

/** Whose requests they are, and what it takes to read them. */
export interface Reader {
  node: NodeParts;
  api: Api;
  customerId: string;
  retentionMs: number;
}

export const ownRequestSchema = picked(requestSchema, [
  "id",
  "created_at",
  "api",
  "api_key_id",
  "method",
  "path",
  "route",
  "status",
  "outcome",
  "error_code",
  "duration_ms",
  "key",
  "operation_id",
  "price",
  "charged",
  "refunded",
  ...COST_FIELDS,
]);

export const retryBugSchema = z.object({
  type: z.enum(RETRY_BUGS),
  title: z.string(),
  cause: z.string(),
  advice: z.string(),
  route: z.string(),
  calls: z.int(),
  request_id: z.string().nullable().describe("The latest call that showed it."),
  repeated_request_id: z.string().nullable().describe("The call that it repeated."),
  last_seen_at: timestamp,
});

export const explainedRequestSchema = ownRequestSchema.extend({
  ...explanationShape,
  error: z.object({ code: z.string(), message: z.string() }).nullable().describe("What the call was told."),
  diff: z.array(differenceSchema).nullable().describe("For a conflict: how it differs from the first request."),
  first_request_id: z.string().nullable(),
  job_id: z.string().nullable(),
  retry_bug: retryBugSchema.nullable().describe("Set if its charge repeats an earlier one for the same request."),
  timeline: z.array(ownRequestSchema).describe("The latest calls of the same operation, oldest first."),
});

export const requestsInput = listInput({
  api_key: text.describe("An API key's ID."),
  route: text.describe("Such as `POST /v1/orders`."),
  outcome: oneOf(OUTCOMES),
  status: statuses,
  operation: text,
  key: idempotencyKey.describe("An idempotency key."),
  ...timeRange,
});

export const keyTtlOf = ({ contract: { ms } }: Api) => Math.min(ms.ttl, ms.jobTtl);

export const retryBugDocument = ({ requestId, repeatedRequestId, at, ...bug }: RetryBug) => ({
  ...bug,
  request_id: requestId,
  repeated_request_id: repeatedRequestId,
  last_seen_at: iso(at),
});

export async function listRequests({ node, customerId }: Reader, input: z.output<typeof requestsInput>) {
  const { api_key: apiKey, route, outcome, status, operation, key } = input;
  const filter = { apiKey, route, outcome, status, operation, key };
  await catchUpLog(node);
  return paginateScan(
    { name: `${customerId} requests`, input },
    "req",
    (scan) => node.store.scan.listOwnRequests({ customerId, filter, scan }),
    requestDocument,
  );
}

export async function explainRequest(reader: Reader, pasted: string): Promise<z.output<typeof explainedRequestSchema>> {
  const { node, api, customerId } = reader;
  const [id, now] = [tidyId(pasted), node.clock.now()];
  await catchUpLog(node);
  const found = await node.store.scan.getOwnRequest({ customerId, id, keyTtlMs: keyTtlOf(api), now });
  if (!found) throw new Problem("not_found", whyNotFound(reader, id));
  const { request, job, timeline, retryBug } = found;
  return {
    ...requestDocument(request),
    ...explanationDocument(explain, { ...found, api, reader: "customer", now }),
    error: request.error,
    diff: request.outcome === "conflict" ? (request.diff ?? []) : null,
    first_request_id: firstRequestId(found),
    job_id: job?.id ?? null,
    retry_bug: retryBug && retryBugDocument(retryBug),
    timeline: timeline.calls.map(requestDocument),
  };
}

/** It goes by the ID alone, so that it says the same of another customer's request. */
export function whyNotFound({ node, retentionMs }: Reader, id: string): string {
  const at = id.startsWith("req_") ? timeOfId(id) : undefined;
  if (at === undefined) return "That is not a request ID. One is req_ and 26 letters and digits.";
  const why =
    at < node.clock.now() - retentionMs
      ? `Requests that were not charged are kept for ${formatDuration(retentionMs)}.`
      : "It may still be running, or have been sent with a missing or mistyped credential, which names no account.";
  return `This account has no record of that request, and no charge for it. ${why}`;
}
