import { z } from "zod";
import { type AnyContext, find, oneOf, text } from "../common.ts";

const COUNTRIES = "AT BE BG CH CY CZ DE DK EE ES FI FR GB GR HR HU IE IT LT LU LV MT NL NO PL PT RO SE SI SK TR UA";

export const parcelInput = z.object({
  name: text(200),
  country: oneOf(COUNTRIES.split(" ")),
  land_use: oneOf(["arable", "grassland", "pasture", "permanent_crop", "orchard", "vineyard", "fallow", "forest"]),
  area_ha: z.number().positive().max(100_000),
});

export const parcel = parcelInput.extend({ id: z.string(), demo: z.boolean(), created_at: z.iso.datetime() });
export type Parcel = z.output<typeof parcel>;

const SHARED = { demo: true, created_at: "2026-01-01T00:00:00.000Z" };

/** Every customer may read and assess these, and they count against no quota. */
export const DEMO_PARCELS: Parcel[] = [
  { id: "prc_demo_wheat", name: "Kėdainiai wheat", country: "LT", land_use: "arable", area_ha: 42.5, ...SHARED },
  { id: "prc_demo_meadow", name: "Gauja meadow", country: "LV", land_use: "grassland", area_ha: 18.2, ...SHARED },
  { id: "prc_demo_apples", name: "Grójec apples", country: "PL", land_use: "orchard", area_ha: 7.8, ...SHARED },
];

export const demoParcel = (id: string | undefined) => DEMO_PARCELS.find((parcel) => parcel.id === id);

/** One of the customer's own parcels or of the shared ones, or a 404. */
export const findParcel = async (ctx: AnyContext, id = ctx.params.id) =>
  demoParcel(id) ?? find<Parcel>(ctx, "parcels", id);

const MAX_PARCELS = 500;
export const parcelIds = z.array(text(100)).min(1).max(MAX_PARCELS);

/** The parcels named, each once, or else all of the customer's own. */
export async function findParcels(ctx: AnyContext, ids: string[] | undefined): Promise<Parcel[]> {
  if (ids) return Promise.all([...new Set(ids)].map((id) => findParcel(ctx, id)));
  const { data, has_more } = await ctx.records.list<Parcel>("parcels", { limit: MAX_PARCELS });
  return has_more ? refuse(ctx, "parcel_ids", `Needed in an account with over ${MAX_PARCELS} parcels`) : data;
}

/** A validation error that no schema could have found, in the same shape as those that one does. */
export const refuse = (ctx: AnyContext, field: string, message: string) =>
  ctx.fail(400, "validation_error", `${field}: ${message}`, { fields: [{ field, message }] });
