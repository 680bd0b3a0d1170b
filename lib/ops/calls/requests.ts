import { z } from "zod";
import { OUTCOMES } from "../../../db/vocabulary.ts";
import { Problem } from "../../base/contracts/problem.ts";
import { idempotencyKey, oneOf, statuses, text } from "../../base/fields.ts";
import { type Incoming, isSafeMethod } from "../../base/http/message.ts";
import { requestOrigin } from "../../base/http/peer.ts";
import { maskSecrets } from "../../base/util/mask.ts";
import { iso } from "../../base/util/time.ts";
import { explanationDocument, explanationShape } from "../../domain/explain/document.ts";
import { explain } from "../../domain/explain/explain.ts";
import type { KnownRequest } from "../../domain/explain/facts.ts";
import { firstRequestId } from "../../domain/explain/key.ts";
import { asCurl } from "../../domain/log/curl.ts";
import { differenceSchema, requestDocument, requestSchema } from "../../domain/log/document.ts";
import type { OperationFile } from "../../domain/log/operation-file.ts";
import { tidyId } from "../../domain/log/search-terms.ts";
import { keyDocument, keySchema, operationFileDocument, operationFileShape } from "../../domain/operations/document.ts";
import type { HostedApi, Runtime } from "../../runtime/runtime.ts";
import { defineCall } from "../call.ts";
import { factsFor } from "../explain.ts";
import { limitDecision, limitDecisionSchema } from "../limit-decision.ts";
import { listInput, timeRange } from "../list.ts";
import { catchUpLog, paginateScan, scannedPageOf } from "../scan.ts";

const explainedRequestSchema = requestSchema.extend({
  ...explanationShape,
  source: z.enum(["log", "ledger", "operation"]).describe("Where it was found. Only the log knows what was answered."),
  error: z.object({ code: z.string(), message: z.string(), detail: z.unknown() }).nullable(),
  diff: z.array(differenceSchema).nullable().describe("For a conflict: how it differs from the first request."),
  comparison: z
    .array(differenceSchema.extend({ changed: z.boolean() }))
    .nullable()
    .describe("The same among the fields that are equal, while the first request is stored."),
  first_request_id: z.string().nullable(),
  limit: limitDecisionSchema.nullable(),
  operation: keySchema.extend({ bound: z.boolean().describe("It is listed under /idempotency-keys.") }).nullable(),
  ...operationFileShape,
  curl: z.string().nullable().describe("Sends it again, with `$API_KEY` for the secret."),
});

export const requestCalls = [
  defineCall("GET /requests", {
    role: "viewer",
    summary: "List requests",
    input: listInput({
      api: text,
      customer: text,
      api_key: text,
      route: text.describe("As the config names it, such as `POST /v1/orders`, or `(none)`."),
      pool: text,
      outcome: oneOf(OUTCOMES),
      status: statuses,
      operation: text,
      key: idempotencyKey.describe("An idempotency key, also one that has expired."),
      ...timeRange,
    }),
    output: scannedPageOf(requestSchema),
    csv: {
      filename: ({ now }) => `requests-${iso(now).slice(0, 10)}`,
      columns: () => Object.keys(requestSchema.shape),
      money: { columns: ["price", "charged", "refunded"] },
    },
    async handler(context) {
      const { runtime, input } = context;
      const filter = { ...input, apiKey: input.api_key };
      await catchUpLog(runtime);
      return paginateScan(
        context,
        "req",
        (scan) => runtime.store.report.listRequests({ filter, scan }),
        requestDocument,
      );
    },
  }),

  defineCall("GET /requests/:id", {
    role: "viewer",
    summary: "Explain a request: what happened, and whether it was charged",
    output: explainedRequestSchema,
    async handler({ runtime, params, incoming, now }) {
      await catchUpLog(runtime, true);
      const retentionMs = runtime.config.retention.requestsMs;
      const found = await runtime.store.lookup.getRequest({ id: tidyId(params.id), now, retentionMs });
      if (found.absent) throw new Problem("not_found", found.absent.message);

      const { request, operation, source, comparison } = found;
      const facts = factsFor(runtime, found, request.api, now);
      const { api } = facts;
      return {
        ...requestDocument(request),
        ...explanationDocument(explain, facts),
        source,
        error: request.error && { ...request.error, detail: maskSecrets(request.error.detail ?? null) },
        diff: request.outcome === "conflict" ? (request.diff ?? []) : null,
        comparison,
        first_request_id: firstRequestId(found),
        limit: await limitDecision(runtime, api, request),
        operation: operation
          ? { ...keyDocument({ ...operation, customer: request.customer }), bound: found.bound }
          : null,
        ...operationFileDocument(found),
        curl: curlFor(request, found, api, gatewayOrigin(runtime, incoming)),
      };
    },
  }),
];

/** On a port of its own, the ops API cannot tell where customers call. */
const gatewayOrigin = ({ config, settings }: Runtime, incoming: Incoming) =>
  config.publicUrl ?? (settings.separateAdmin ? null : requestOrigin(incoming, config));

function curlFor(request: KnownRequest, file: OperationFile, api: HostedApi, origin: string | null): string | null {
  const { method, target, key, outcome, route } = request;
  if (method === null || target === null) return null;
  // What is stored is the first request: not a conflict's, nor that of a `once` replay under another key.
  const same = outcome !== "conflict" && (file.operation?.key === key || outcome !== "replayed");
  const stored = same ? file.storedRequest : null;
  const unkept = stored ? stored.body_omitted : !isSafeMethod(method) && method !== "DELETE";
  const isPublic = api.routes.some((known) => known.public && known.name === route);
  return asCurl({
    method,
    origin,
    target,
    credential: isPublic ? null : (api.contract.credentials[0] ?? null),
    key,
    contentType: file.storedRequest?.headers["content-type"] ?? (unkept ? "application/json" : null),
    body: unkept ? "unknown" : (stored?.body ?? null),
  });
}
