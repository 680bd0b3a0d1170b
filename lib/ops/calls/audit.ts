import { z } from "zod";
import { ROLES } from "../../../db/vocabulary.ts";
import { text, timestamp } from "../../base/fields.ts";
import { iso } from "../../base/util/time.ts";
import { defineCall } from "../call.ts";
import { idRange, listInput, pageOf, paginate, timeRange } from "../list.ts";

const auditSchema = z.object({
  id: z.string(),
  created_at: timestamp,
  actor: z.string().describe("A user's email address or a token's name, as it was then."),
  actor_id: z.string(),
  role: z
    .enum([...ROLES, "customer", "system"])
    .describe("A `customer` made the change in its portal, and `system` is a route's `recover`."),
  action: z.string(),
  target: z.string(),
  before: z.unknown(),
  after: z.unknown(),
  request_id: z.string().nullable(),
  address: z.string().nullable(),
  customer_id: z.string().nullable().describe("Whose account the change was to."),
});

export const auditCalls = [
  defineCall("GET /audit", {
    role: "viewer",
    summary: "List what operators have changed, and customers in their portal",
    input: listInput({
      id: text,
      actor: text.describe("A name or an ID."),
      action: text,
      target: text,
      customer: text,
      ...timeRange,
    }),
    output: pageOf(auditSchema),
    csv: { filename: () => "audit", columns: () => Object.keys(auditSchema.shape) },
    handler(context) {
      const filter = { ...context.input, ...idRange("aud", context.input) };
      return paginate(
        context,
        (page) => context.runtime.store.report.listAudit({ ...filter, ...page }),
        ({ at, actorId, requestId, customerId, ...row }) => ({
          ...row,
          actor_id: actorId,
          request_id: requestId,
          customer_id: customerId,
          created_at: iso(at),
        }),
      );
    },
  }),

  defineCall("GET /audit/choices", {
    role: "viewer",
    summary: "List the actors and actions of the latest changes, to filter by",
    output: z.object({ actors: z.array(z.string()), actions: z.array(z.string()) }),
    handler: ({ runtime }) => runtime.store.report.auditChoices(),
  }),
];
