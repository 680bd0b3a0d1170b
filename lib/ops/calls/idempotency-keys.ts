import { z } from "zod";
import { OPERATION_STATES } from "../../../db/vocabulary.ts";
import { Problem } from "../../contracts/problem.ts";
import { isBodiless } from "../../http/message.ts";
import { tidyId } from "../../log/search-terms.ts";
import type { StoredAnswer } from "../../operations/transitions.ts";
import { EMPTY } from "../../util/bytes.ts";
import { newId } from "../../util/ids.ts";
import { defineCall } from "../call.ts";
import { notBound } from "../changes/names.ts";
import { keyDocument, keySchema, operationFileDocument, operationFileShape } from "../documents/operations.ts";
import { httpStatus, idempotencyKey, oneOf, text } from "../fields.ts";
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

const resolution = z.discriminatedUnion(
  "state",
  [
    z.strictObject({ state: z.literal("retryable").describe("It did not run, or may run again.") }),
    z.strictObject({
      state: z.literal("completed").describe("It ran, and retries are to get this answer."),
      status: z.int().min(200).max(599),
      body: z.unknown().optional().describe("Any JSON."),
      charge: z.boolean().default(false).describe("True takes the reservation: the price and the quota."),
    }),
  ],
  { error: (issue) => (issue.code === "invalid_union" ? 'Expected "retryable" or "completed"' : undefined) },
);

const answerOf = ({ status, body }: { status: number; body?: unknown }): StoredAnswer =>
  body === undefined || isBodiless(status)
    ? { status, headers: {}, body: EMPTY }
    : { status, headers: { "content-type": "application/json" }, body: new TextEncoder().encode(JSON.stringify(body)) };

export const idempotencyKeyCalls = [
  defineCall("GET /idempotency-keys", {
    role: "support",
    summary: "List the operations that an idempotency key or a `once` value is bound to",
    input: listInput(keyFilters),
    output: scannedPageOf(keySchema),
    handler(context) {
      const { runtime, input: filter, now } = context;
      return paginateScan(context, "op", (scan) => runtime.store.report.listKeys({ filter, scan, now }), keyDocument);
    },
  }),

  defineCall("GET /idempotency-keys/:id", {
    role: "support",
    summary: "Get an idempotency key, with its stored request and answer and its calls",
    output: keySchema.extend(operationFileShape),
    async handler({ runtime, params, now }) {
      await catchUpLog(runtime);
      const found = await runtime.store.report.getKey({ id: tidyId(params.id), now });
      if (!found) throw new Problem("not_found", notBound(params.id));
      return { ...keyDocument(found.key), ...operationFileDocument(found) };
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
        ledgerId: newId("led", now),
        now,
      }),
  }),
];
