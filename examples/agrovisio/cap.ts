import { defineRoute } from "oncegate";
import { z } from "zod";
import { ignoringNulls, round, SAMPLE_NOTE, sum } from "../common.ts";
import { findParcels, type Parcel, parcelIds } from "./parcel.ts";

// Made-up rates, in euros a hectare.
const BASIC_RATE = 85;
const ECO_SCHEMES: { name: string; rate: number; on: Parcel["land_use"][] }[] = [
  { name: "crop_rotation", rate: 30, on: ["arable"] },
  { name: "cover_crops", rate: 110, on: ["arable", "fallow"] },
  { name: "extensive_grazing", rate: 160, on: ["grassland", "pasture"] },
  { name: "flower_strips", rate: 95, on: ["arable", "permanent_crop", "orchard", "vineyard"] },
];

function basicPayment({ land_use, area_ha }: Parcel) {
  const eligible = land_use !== "forest";
  return { scheme: eligible ? "basic_income_support" : null, amount_eur: eligible ? round(area_ha * BASIC_RATE) : 0 };
}

function bestEcoScheme({ land_use, area_ha }: Parcel) {
  const [best] = ECO_SCHEMES.filter(({ on }) => on.includes(land_use)).sort((a, b) => b.rate - a.rate);
  return { scheme: best?.name ?? null, amount_eur: round(area_ha * (best?.rate ?? 0)) };
}

const selection = z.object({ parcel_ids: parcelIds.optional().describe("All of your own by default") });
const payment = z.object({ parcel_id: z.string(), scheme: z.string().nullable(), amount_eur: z.number() });

const calculation = (summary: string, pay: (parcel: Parcel) => Omit<z.output<typeof payment>, "parcel_id">) =>
  defineRoute({
    summary,
    body: ignoringNulls(selection).prefault({}),
    example: { parcel_ids: ["prc_demo_wheat", "prc_demo_meadow"] },
    response: z.object({ parcels: z.array(payment), total_eur: z.number(), note: z.string() }),
    retrySafe: true,
    async handler(ctx) {
      const found = await findParcels(ctx, ctx.body.parcel_ids);
      const parcels = found.map((parcel) => ({ parcel_id: parcel.id, ...pay(parcel) }));
      return { body: { parcels, total_eur: round(sum(parcels.map((line) => line.amount_eur))), note: SAMPLE_NOTE } };
    },
  });

export const capRoutes = {
  "POST /v1/cap/subsidy/calculate": calculation("Calculate each parcel's basic subsidy", basicPayment),
  "POST /v1/cap/eco-schemes/optimize": calculation("Find each parcel's best-paying eco-scheme", bestEcoScheme),
};
