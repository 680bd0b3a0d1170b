import { type ApiConfig, defineRoute } from "oncegate";
import { z } from "zod";
import { find, recordId, text } from "../common.ts";

const leadInput = z.object({
  fullName: text(200),
  phoneNumber: text(32).regex(/^\+?[\d\s()./-]+$/, "Expected a phone number, such as +393331234567"),
  email: z.email().max(254).nullish(),
});

const lead = leadInput.extend({ id: z.string(), createdAt: z.iso.datetime(), updatedAt: z.iso.datetime() });
type Lead = z.output<typeof lead>;

const count = z.coerce.number().int().min(1);

/** A small CRM. Its handlers only write records, which commit with the answer or not at all: hence `retrySafe`. */
export const audin: ApiConfig = {
  name: "audin",
  contract: "audin",
  plans: { default: { listed: true, pools: { standard: { limit: 100 } } } },
  routes: {
    "POST /leads": defineRoute({
      summary: "Create a lead",
      body: leadInput,
      example: { fullName: "Mario Rossi", phoneNumber: "+393331234567" },
      response: lead,
      responseStatus: 201,
      retrySafe: true,
      handler(ctx) {
        const now = new Date().toISOString();
        const created: Lead = { id: recordId("lead", ctx), email: null, ...ctx.body, createdAt: now, updatedAt: now };
        ctx.records.put("leads", created.id, created);
        return { status: 201, body: created };
      },
    }),

    "GET /leads": defineRoute({
      summary: "List leads, newest first",
      query: z.object({ page: count.max(1_000_000).default(1), pageSize: count.max(100).default(20) }),
      response: z.object({ data: z.array(lead), page: z.int(), pageSize: z.int(), total: z.int() }),
      async handler({ records, query: { page, pageSize } }) {
        const { data } = await records.list("leads", { limit: pageSize, offset: (page - 1) * pageSize });
        return { body: { data, page, pageSize, total: await records.count("leads") } };
      },
    }),

    "GET /leads/:id": {
      summary: "Get a lead",
      response: lead,
      handler: async (ctx) => ({ body: await find(ctx, "leads") }),
    },

    "PATCH /leads/:id": defineRoute({
      summary: "Change a lead",
      body: leadInput.partial(),
      example: { email: "mario.rossi@example.com" },
      response: lead,
      retrySafe: true,
      async handler(ctx) {
        const changed = { ...(await find<Lead>(ctx, "leads")), ...ctx.body, updatedAt: new Date().toISOString() };
        ctx.records.put("leads", changed.id, changed);
        return { body: changed };
      },
    }),

    "DELETE /leads/:id": {
      summary: "Delete a lead",
      responseStatus: 204,
      retrySafe: true,
      async handler(ctx) {
        ctx.records.delete("leads", (await find<Lead>(ctx, "leads")).id);
        return { status: 204 };
      },
    },
  },
};
