import { defineRoute } from "oncegate";
import { z } from "zod";
import { find, ignoringNulls, pageOf, pageQuery, recordId, round, SAMPLE_NOTE, sum, text } from "../common.ts";
import { findParcels, parcelIds } from "./parcel.ts";
import { reading, today } from "./readings.ts";

const portfolioInput = z.object({
  name: text(200),
  parcel_ids: z.array(parcelIds.element).max(500).optional().describe("All of your own by default"),
});

const riskScore = z.object({
  portfolio_id: z.string(),
  score: z.number().nullable().describe("From 0 to 100, or null for a portfolio with no parcels"),
  as_of: z.iso.date(),
  note: z.string(),
});

const portfolio = z.object({
  id: z.string(),
  name: z.string(),
  parcels: z.array(z.object({ id: z.string(), area_ha: z.number() })).describe("As they were when it was made"),
  risk_score: riskScore.nullable(),
});
type Portfolio = z.output<typeof portfolio>;

/** A sample calculation: how thin the vegetation is today, weighted by area. */
function score({ id, parcels }: Portfolio): z.output<typeof riskScore> {
  const area = sum(parcels.map((parcel) => parcel.area_ha));
  const atRisk = sum(parcels.map((parcel) => parcel.area_ha * (1 - reading(parcel.id, "ndvi", today()))));
  return { portfolio_id: id, score: area ? round((100 * atRisk) / area, 1) : null, as_of: today(), note: SAMPLE_NOTE };
}

export const portfolioRoutes = {
  "POST /v1/portfolios": defineRoute({
    summary: "Group parcels into a portfolio",
    body: ignoringNulls(portfolioInput),
    example: { name: "Baltic crop book", parcel_ids: ["prc_demo_wheat", "prc_demo_meadow"] },
    response: portfolio,
    responseStatus: 201,
    retrySafe: true,
    async handler(ctx) {
      const parcels = (await findParcels(ctx, ctx.body.parcel_ids)).map(({ id, area_ha }) => ({ id, area_ha }));
      const created: Portfolio = { id: recordId("pfl", ctx), name: ctx.body.name, parcels, risk_score: null };
      ctx.records.put("portfolios", created.id, created);
      return { status: 201, body: created };
    },
  }),

  "GET /v1/portfolios": defineRoute({
    summary: "List portfolios, newest first",
    query: pageQuery,
    response: pageOf(portfolio),
    handler: async ({ records, query }) => ({ body: await records.list("portfolios", query) }),
  }),

  "GET /v1/portfolios/:id": defineRoute({
    summary: "Get a portfolio, with its latest risk score",
    response: portfolio,
    handler: async (ctx) => ({ body: await find(ctx, "portfolios") }),
  }),

  "DELETE /v1/portfolios/:id": defineRoute({
    summary: "Delete a portfolio, but not its parcels",
    responseStatus: 204,
    retrySafe: true,
    async handler(ctx) {
      ctx.records.delete("portfolios", (await find<Portfolio>(ctx, "portfolios")).id);
      return { status: 204 };
    },
  }),

  "POST /v1/portfolios/:id/risk-score/refresh": defineRoute({
    summary: "Work out a portfolio's risk score afresh",
    response: riskScore,
    pool: "expensive",
    job: { type: "portfolio_refresh", estimate: "10s", timeout: "2h" },
    retrySafe: true,
    check: (ctx) => find(ctx, "portfolios"),
    async handler(ctx) {
      const found = await find<Portfolio>(ctx, "portfolios");
      const risk_score = score(found);
      ctx.records.put("portfolios", found.id, { ...found, risk_score });
      return { body: risk_score };
    },
  }),
};
