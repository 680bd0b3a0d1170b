import { defineRoute } from "oncegate";
import { z } from "zod";
import { find, ignoringNulls, pageOf, pageQuery, recordId, round, SAMPLE_NOTE, sum, text } from "../common.ts";
import { reading, vegetationIndex } from "./readings.ts";

const ANNUAL_FEE_CENTS = 120_000;

const definition = z.object({
  name: text(200),
  index: vegetationIndex,
  threshold: z.number().min(0).max(1).default(0.68).describe("It pays out in a year whose July value is below this"),
  payout_eur_per_ha: z.number().positive().max(1_000_000).default(250),
});

const product = definition.extend({
  id: z.string(),
  status: z.enum(["draft", "published"]),
  published_at: z.iso.datetime().nullable(),
});
type Product = z.output<typeof product>;

export const indexProductRoutes = {
  "POST /v1/index-products": defineRoute({
    summary: "Define an index insurance product",
    body: ignoringNulls(definition),
    example: { name: "Summer drought cover", index: "ndvi", threshold: 0.68, payout_eur_per_ha: 250 },
    response: product,
    responseStatus: 201,
    retrySafe: true,
    handler(ctx) {
      const draft: Product = { id: recordId("idx", ctx), ...ctx.body, status: "draft", published_at: null };
      ctx.records.put("products", draft.id, draft);
      return { status: 201, body: draft };
    },
  }),

  "GET /v1/index-products": defineRoute({
    summary: "List index products, newest first",
    query: pageQuery,
    response: pageOf(product),
    handler: async ({ records, query }) => ({ body: await records.list("products", query) }),
  }),

  "GET /v1/index-products/:id": defineRoute({
    summary: "Get an index product",
    response: product,
    handler: async (ctx) => ({ body: await find(ctx, "products") }),
  }),

  "POST /v1/index-products/:id/publish": defineRoute({
    summary: "Publish an index product, for its annual fee",
    response: product,
    price: ANNUAL_FEE_CENTS,
    // The fee is due once for each product, under however many idempotency keys it is published.
    once: ({ params }) => params.id ?? "",
    retrySafe: true,
    async handler(ctx) {
      const draft = await find<Product>(ctx, "products");
      const published: Product = { ...draft, status: "published", published_at: new Date().toISOString() };
      ctx.records.put("products", published.id, published);
      return { body: published };
    },
  }),

  "POST /v1/index-products/:id/backtest": defineRoute({
    summary: "See what an index product would have paid in past years",
    body: ignoringNulls(z.object({ years: z.int().min(1).max(50).default(10) })).prefault({}),
    example: { years: 10 },
    response: z.object({
      seasons: z.array(z.object({ year: z.int(), value: z.number(), payout_eur_per_ha: z.number() })),
      mean_payout_eur_per_ha: z.number(),
      note: z.string(),
    }),
    pool: "expensive",
    retrySafe: true,
    async handler(ctx) {
      const { index, threshold, payout_eur_per_ha } = await find<Product>(ctx, "products");
      const seasons = Array.from({ length: ctx.body.years }, (_, i) => {
        const year = new Date().getUTCFullYear() - ctx.body.years + i;
        const value = reading("region", index, `${year}-07-15`);
        return { year, value, payout_eur_per_ha: value < threshold ? payout_eur_per_ha : 0 };
      });
      const mean = sum(seasons.map((season) => season.payout_eur_per_ha)) / seasons.length;
      return { body: { seasons, mean_payout_eur_per_ha: round(mean), note: SAMPLE_NOTE } };
    },
  }),
};
