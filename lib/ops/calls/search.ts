import { z } from "zod";
import { owner, ownerOf } from "../../domain/log/document.ts";
import { HIT_TYPES } from "../../domain/log/lookups.ts";
import { ABSENCE_REASONS } from "../../domain/log/trace.ts";
import { defineCall } from "../call.ts";
import { listInput, pageOf, paginateAll } from "../list.ts";
import { catchUpLog } from "../scan.ts";

const hitSchema = z.object({
  type: z.enum(HIT_TYPES),
  id: z.string(),
  label: z.string(),
  detail: z.string().describe("A few words on its state."),
  ...owner,
});

export const searchCalls = [
  defineCall("GET /search", {
    role: "viewer",
    summary: "Find whatever an ID, an idempotency key, a name or a pasted error refers to",
    input: listInput({}).extend({ q: z.string().max(10_000) }),
    output: pageOf(hitSchema).extend({
      notice: z
        .object({ reason: z.enum(ABSENCE_REASONS), message: z.string() })
        .nullable()
        .describe("Why a request ID in the text was not found, or that a pasted error has none."),
    }),
    async handler(context) {
      const { runtime, input, now } = context;
      await catchUpLog(runtime, true);
      const retentionMs = runtime.config.retention.requestsMs;
      const { hits, absence } = await runtime.store.lookup.search({ text: input.q, now, retentionMs });
      const items = hits.map(({ type, id, label, detail, ...hit }) => ({ type, id, label, detail, ...ownerOf(hit) }));
      return { ...(await paginateAll(context, items)), notice: absence ?? null };
    },
  }),
];
