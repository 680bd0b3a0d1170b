import { type ApiConfig, defineRoute } from "oncegate";
import { z } from "zod";
import { ignoringNulls, oneOf, recordId, round, SAMPLE_NOTE } from "../common.ts";
import { CATALOG, identify, RATES } from "./catalog.ts";

// Loose, so that a member which we do not know still makes it another request.
const photos = z.looseObject({
  images: z
    .array(z.url({ protocol: /^https?$/ }).max(2000))
    .min(1)
    .max(20),
  hint: z.string().trim().max(1000).default(""),
  currency: oneOf(Object.keys(RATES) as (keyof typeof RATES)[]).default("USD"),
});

const analysis = z.object({
  id: z.string(),
  item: z.string(),
  condition: z.string(),
  pricing: z.object({ currency: z.string(), low: z.number(), estimate: z.number(), high: z.number() }),
  note: z.string(),
  credits_charged: z.int().describe("0 on a replay"),
});

const UNIDENTIFIED = `The item could not be identified, and no credit was used. Name it in the hint: this sample knows ${CATALOG.map(({ name }) => name).join(", ")}.`;

/** Resale prices from photos, answered at once for one prepaid credit. */
export const sellraze: ApiConfig = {
  name: "sellraze",
  contract: "sellraze",
  plans: { default: { listed: true, grant: 100, pools: { standard: { limit: 1200 }, write: { limit: 600 } } } },
  builtins: { account: "/v1/account" },
  routes: {
    "POST /v1/analyze": defineRoute({
      summary: "Identify an item and estimate its resale value",
      body: ignoringNulls(photos),
      example: { images: ["https://example.com/photos/front.jpg"], hint: "Canon AE-1 film camera" },
      response: analysis,
      errors: { analysis_failed: { status: 502, description: "The item could not be identified. No credit is used." } },
      price: 1,
      retrySafe: true,
      // Compares what the schema made of the body: the hint trimmed, and the currency filled in.
      fingerprint: (body) => body,
      handler(ctx) {
        const { images, hint, currency } = ctx.body;
        const { usd, ...found } = identify(images, hint) ?? ctx.fail(502, "analysis_failed", UNIDENTIFIED);
        const value = usd * RATES[currency];
        const pricing = { currency, low: round(value * 0.8), estimate: round(value), high: round(value * 1.25) };
        // The contract adds `credits_charged`.
        return { body: { id: recordId("ana", ctx), ...found, pricing, note: SAMPLE_NOTE } };
      },
    }),
  },
};
