import { z } from "zod";
import { integer, text, timestamp } from "../../base/fields.ts";
import { timeOfId } from "../../base/util/ids.ts";
import { iso, isoOrNull } from "../../base/util/time.ts";
import { differenceSchema, owner, ownerOf } from "../../domain/log/document.ts";
import { defineCall } from "../call.ts";
import { idRange, timeRange } from "../list.ts";
import { catchUpLog, REACH } from "../scan.ts";

const MAX_CONFLICTS = 2000;

const groupSchema = z.object({
  api: z.string().nullable(),
  ...owner,
  route: z.string().nullable(),
  field: z.string().nullable().describe("A difference's path, with `*` for an array's index."),
  conflicts: z.int(),
  keys: z.int().describe("How many idempotency keys they were under."),
  first_at: timestamp,
  last_at: timestamp,
  request_id: z.string().describe("The latest of them."),
  example: differenceSchema.nullable().describe("The field in that request."),
});

export const conflictCalls = [
  defineCall("GET /conflicts", {
    role: "viewer",
    summary: "Group conflicts by customer, route and field, the largest group first",
    input: z
      .strictObject({ api: text, customer: text, route: text, ...timeRange })
      .partial()
      .extend({ limit: integer().min(1).max(200).default(50) }),
    output: z.object({
      data: z.array(groupSchema),
      has_more: z.boolean().describe("There are smaller groups than these."),
      conflicts: z.int().describe("How many were grouped. One that changed several fields is in several groups."),
      searched_back_to: timestamp.nullable().describe(`Set if older ones were left out: ${MAX_CONFLICTS} are read.`),
    }),
    async handler({ runtime, input }) {
      await catchUpLog(runtime);
      const { from, to: before } = idRange("req", input);
      const scan = { from, before, limit: MAX_CONFLICTS, reach: REACH.req };
      const found = await runtime.store.report.listConflictGroups({ filter: input, scan, groups: input.limit });
      return {
        data: found.groups.map(({ latest, field, conflicts, keys, firstAt, example, ...group }) => ({
          api: latest.api,
          ...ownerOf(group),
          route: latest.route,
          field,
          conflicts,
          keys,
          first_at: iso(firstAt),
          last_at: iso(latest.at),
          request_id: latest.id,
          example,
        })),
        has_more: found.moreGroups,
        conflicts: found.conflicts,
        searched_back_to: isoOrNull(timeOfId(found.oldestSeen ?? "") ?? null),
      };
    },
  }),
];
