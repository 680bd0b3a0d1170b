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
  role: z.enum(ROLES),
  action: z.string(),
  target: z.string(),
  before: z.unknown(),
  after: z.unknown(),
  request_id: z.string().nullable(),
  address: z.string().nullable(),
});

export const auditCalls = [
  defineCall("GET /audit", {
    role: "viewer",
    summary: "List what operators have changed",
    input: listInput({ id: text, actor: text.describe("A name or an ID."), action: text, target: text, ...timeRange }),
    output: pageOf(auditSchema),
    csv: { filename: () => "audit", columns: () => Object.keys(auditSchema.shape) },
    handler(context) {
      const { id, actor, action, target } = context.input;
      const filter = { id, actor, action, target, ...idRange("aud", context.input) };
      return paginate(
        context,
        (page) => context.runtime.store.report.listAudit({ ...filter, ...page }),
        ({ at, actorId, requestId, ...row }) => ({
          ...row,
          actor_id: actorId,
          request_id: requestId,
          created_at: iso(at),
        }),
      );
    },
  }),
];
