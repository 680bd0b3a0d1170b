import { type ApiConfig, defineRoute } from "oncegate";
import { z } from "zod";
import { type AnyContext, find, pageOf, pageQuery, recordId } from "../common.ts";
import { buildReport, property, report } from "./report.ts";

const CABIN = { address: "123 Cabin Rd", state: "NM", mode: "off_grid" };

function saveReport(ctx: AnyContext, input: z.output<typeof property>, index?: number) {
  const made = buildReport(recordId("rpt", ctx, index), input);
  ctx.records.put("reports", made.id, made);
  return { report_id: made.id, ...made };
}
const savedReport = report.extend({ report_id: z.string() });

/** Land reports, made by jobs and paid for in prepaid credits. */
export const acrelens: ApiConfig = {
  name: "acrelens",
  contract: "acrelens",
  plans: { default: { listed: true, grant: 100, pools: { standard: { limit: 1200 }, write: { limit: 600 } } } },
  builtins: { account: "/v1/account", webhooks: "/v1/webhooks" },
  routes: {
    "POST /v1/analyze": defineRoute({
      summary: "Order a report on one property",
      body: property,
      example: CABIN,
      response: savedReport,
      price: 1,
      job: { type: "report", estimate: "2s" },
      retrySafe: true,
      handler: (ctx) => ({ body: saveReport(ctx, ctx.body) }),
    }),

    "POST /v1/batch": defineRoute({
      summary: "Order reports on several properties, at one credit each",
      body: z.object({ items: z.array(property).min(1).max(500) }),
      example: { items: [CABIN, { address: "8 Mesa Verde Trail", state: "CO", mode: "recreational" }] },
      response: z.object({ reports: z.array(savedReport) }),
      price: ({ body }) => body.items.length,
      job: { type: "batch", estimate: "5s" },
      retrySafe: true,
      handler: (ctx) => ({ body: { reports: ctx.body.items.map((item, index) => saveReport(ctx, item, index)) } }),
    }),

    "GET /v1/reports": defineRoute({
      summary: "List reports, newest first",
      query: pageQuery,
      response: pageOf(report),
      handler: async ({ records, query }) => ({ body: await records.list("reports", query) }),
    }),

    "GET /v1/reports/:id": {
      summary: "Get a report",
      response: report,
      handler: async (ctx) => ({ body: await find(ctx, "reports") }),
    },
  },
};
