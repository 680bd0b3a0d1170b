import { z } from "zod";
import { requestDocument } from "../../domain/log/document.ts";
import { searchTerms } from "../../domain/log/search-terms.ts";
import type { BaseContext } from "../../ops/declare.ts";
import { catchUpLog, scannedPageOf } from "../../ops/scan.ts";
import { defineCall, type PortalContext } from "../call.ts";
import * as requests from "../requests.ts";

const readerOf = ({ runtime, api, customer }: PortalContext & Pick<BaseContext, "runtime">): requests.Reader => ({
  node: runtime,
  api,
  customerId: customer.id,
  retentionMs: runtime.config.retention.requestsMs,
});

const NO_MATCH =
  "No recent request of this account has that ID, idempotency key or error. Every answer has its request ID in a header.";

export const requestCalls = [
  defineCall("GET /requests", {
    role: "customer",
    summary: "List requests",
    input: requests.requestsInput,
    output: scannedPageOf(requests.ownRequestSchema),
    handler: (context) => requests.listRequests(readerOf(context), context.input),
  }),

  defineCall("GET /requests/:id", {
    role: "customer",
    summary: "Explain a request",
    output: requests.explainedRequestSchema,
    handler: (context) => requests.explainRequest(readerOf(context), context.params.id),
  }),

  defineCall("GET /search", {
    role: "customer",
    summary: "Find the requests that an ID, an idempotency key or a pasted error refers to",
    input: z.strictObject({ q: z.string().max(10_000) }),
    output: z.object({
      data: z.array(requests.ownRequestSchema.omit({ charged: true, refunded: true })),
      matched_by: z.enum(["id", "key", "error"]),
      notice: z.string().nullable().describe("Why nothing was found."),
    }),
    async handler(context) {
      const { runtime, customer, input, now } = context;
      await catchUpLog(runtime);
      const found = await runtime.store.scan.searchOwnRequests({ customerId: customer.id, text: input.q, now });
      const named = searchTerms(input.q).ids.find((id) => id.startsWith("req_"));
      const notice = named ? requests.whyNotFound(readerOf(context), named) : NO_MATCH;
      const data = found.requests.map((request) => requestDocument({ ...request, charged: 0, refunded: 0 }));
      return { data, matched_by: found.by, notice: data.length > 0 ? null : notice };
    },
  }),

  defineCall("GET /retry-bugs", {
    role: "customer",
    summary: "List what the last week's calls show to be wrong with the customer's retries",
    output: z.object({ data: z.array(requests.retryBugSchema) }),
    async handler({ runtime, api, customer, now }) {
      await catchUpLog(runtime);
      const subject = { customerId: customer.id, keyTtlMs: requests.keyTtlOf(api), now };
      return { data: (await runtime.store.scan.findRetryBugs(subject)).map(requests.retryBugDocument) };
    },
  }),
];
