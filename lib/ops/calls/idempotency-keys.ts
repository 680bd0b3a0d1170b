import { z } from "zod";
import { OPERATION_STATES } from "../../../db/vocabulary.ts";
import { Problem } from "../../base/contracts/problem.ts";
import { httpStatus, idempotencyKey, oneOf, text } from "../../base/fields.ts";
import { isBodiless } from "../../base/http/message.ts";
import { EMPTY } from "../../base/util/bytes.ts";
import { explanationDocument, explanationShape } from "../../domain/explain/document.ts";
import { storyOf } from "../../domain/explain/story.ts";
import { tidyId } from "../../domain/log/search-terms.ts";
import { keyDocument, keySchema, operationFileDocument, operationFileShape } from "../../domain/operations/document.ts";
import type { StoredAnswer } from "../../domain/operations/transitions.ts";
import { notBound } from "../../domain/operators/changes/names.ts";
import { defineCall } from "../call.ts";
import { factsFor } from "../explain.ts";
import { invalid } from "../input.ts";
import { listInput, timeRange } from "../list.ts";
import { catchUpLog, paginateScan, scannedPageOf } from "../scan.ts";

export const keyFilters = {
  api: text,
  customer: text,
  key: idempotencyKey,
  route: text.describe("As the config names it, such as `POST /v1/orders`."),
  state: oneOf(OPERATION_STATES),
  status: httpStatus.describe("Of the stored answer."),
  ...timeRange,
};

const holdsLongNumber = (value: unknown): boolean =>
  typeof value === "object" && value !== null
    ? Object.values(value).some(holdsLongNumber)
    : typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;

const resolution = z.discriminatedUnion(
  "state",
  [
    z.strictObject({ state: z.literal("retryable").describe("It did not run, or may run again.") }),
    z.strictObject({
      state: z.literal("completed").describe("It ran, and retries are to get this answer."),
      status: z.int().min(200).max(599),
      body: z
        .unknown()
        .refine((body) => !holdsLongNumber(body), "A number this long would be rounded. Send the body as raw_body")
        .optional()
        .describe("Any JSON."),
      raw_body: z.string().optional().describe("In place of `body`: text to send exactly as it is."),
      content_type: text.regex(/^[\w.+-]+\/[\w.+-]+[ -~]*$/, "Expected a media type").default("application/json"),
      charge: z.boolean().default(false).describe("True takes the reservation: the price and the quota."),
    }),
  ],
  { error: (issue) => (issue.code === "invalid_union" ? 'Expected "retryable" or "completed"' : undefined) },
);

function answerOf(given: Extract<z.output<typeof resolution>, { state: "completed" }>): StoredAnswer {
  const { status, body, raw_body: raw, content_type: type } = given;
  if (body !== undefined && raw !== undefined) throw invalid("raw_body", "Give either body or raw_body");
  const text = isBodiless(status) ? undefined : (raw ?? JSON.stringify(body));
  if (text === undefined) return { status, headers: {}, body: EMPTY };
  return { status, headers: { "content-type": type }, body: new TextEncoder().encode(text) };
}

export const idempotencyKeyCalls = [
  defineCall("GET /idempotency-keys", {
    role: "viewer",
    summary: "List the operations that an idempotency key or a `once` value is bound to",
    input: listInput(keyFilters),
    output: scannedPageOf(keySchema),
    async handler(context) {
      const { runtime, input: filter, now } = context;
      await catchUpLog(runtime, true);
      return paginateScan(context, "op", (scan) => runtime.store.report.listKeys({ filter, scan, now }), keyDocument);
    },
  }),

  defineCall("GET /idempotency-keys/:id", {
    role: "viewer",
    summary: "Get an idempotency key, with its stored request and answer and its calls",
    output: keySchema.extend({ ...explanationShape, ...operationFileShape }),
    async handler({ runtime, params, now }) {
      await catchUpLog(runtime, true);
      const found = await runtime.store.lookup.getKey({ id: tidyId(params.id), now });
      if (!found) throw new Problem("not_found", notBound(params.id));
      const story = explanationDocument(storyOf, factsFor(runtime, found, found.key.api, now));
      return { ...keyDocument(found.key), ...story, ...operationFileDocument(found) };
    },
  }),

  defineCall("DELETE /idempotency-keys/:id", {
    role: "operator",
    summary: "Purge an idempotency key, so that a retry runs and is charged again",
    action: "idempotency_key.purge",
    output: z.object({ id: z.string(), purged: z.literal(true) }),
    handler: ({ params, now, commit }) => commit("purgeKey", { id: params.id, now }),
  }),

  defineCall("POST /idempotency-keys/:id/resolve", {
    role: "operator",
    summary: "Say how a held operation ended",
    action: "idempotency_key.resolve",
    input: resolution,
    output: keySchema,
    handler: ({ params, input, now, commit }) =>
      commit("resolveKey", {
        id: params.id,
        resolution:
          input.state === "retryable" ? input : { state: input.state, charge: input.charge, answer: answerOf(input) },
        now,
      }),
  }),
];
