import { defineRoute } from "oncegate";
import { z } from "zod";
import { type AnyContext, pageOf, pageQuery, recordId } from "../common.ts";
import { DEMO_PARCELS, findParcel, type Parcel, parcel, parcelInput, refuse } from "./parcel.ts";

const NORTH_FIELD = { name: "North field", country: "LT", land_use: "arable", area_ha: 12.5 };

function save(ctx: AnyContext, input: z.output<typeof parcelInput>, index?: number): Parcel {
  const created = { id: recordId("prc", ctx, index), ...input, demo: false, created_at: new Date().toISOString() };
  ctx.records.put("parcels", created.id, created);
  return created;
}

const filters = pageQuery.extend({
  country: parcelInput.shape.country.optional(),
  land_use: parcelInput.shape.land_use.optional(),
  demo: z.stringbool().default(false).describe("true lists the shared demo parcels in place of your own"),
});

/** The demo parcels are no records, so they are paged here. A cursor is the next parcel's ID. */
function demoPage(ctx: AnyContext, { country, land_use, cursor, limit }: z.output<typeof filters>) {
  const matching = DEMO_PARCELS.filter(
    (parcel) => parcel.country === (country ?? parcel.country) && parcel.land_use === (land_use ?? parcel.land_use),
  );
  const cursors = matching.map(({ id }) => Buffer.from(id).toString("base64url"));
  const start = cursor === undefined ? 0 : cursors.indexOf(cursor);
  if (start < 0) refuse(ctx, "cursor", "Not a next_cursor that this list returned");
  const next = cursors[start + limit] ?? null;
  return { data: matching.slice(start, start + limit), has_more: next !== null, next_cursor: next };
}

export const parcelRoutes = {
  "POST /v1/parcels": defineRoute({
    summary: "Register a parcel",
    body: parcelInput,
    example: NORTH_FIELD,
    response: parcel,
    quota: { parcel: 1 },
    responseStatus: 201,
    retrySafe: true,
    handler: (ctx) => ({ status: 201, body: save(ctx, ctx.body) }),
  }),

  "POST /v1/parcels/bulk": defineRoute({
    summary: "Import many parcels, all or none",
    body: z.object({ parcels: z.array(parcelInput).min(1).max(5000) }),
    example: { parcels: [NORTH_FIELD, { name: "River meadow", country: "LT", land_use: "grassland", area_ha: 4 }] },
    response: z.object({ created: z.int(), parcel_ids: z.array(z.string()) }),
    quota: ({ body }) => ({ parcel: body.parcels.length }),
    job: { type: "bulk_import", estimate: "10s", timeout: "60m" },
    retrySafe: true,
    handler(ctx) {
      const ids = ctx.body.parcels.map((input, index) => save(ctx, input, index).id);
      return { body: { created: ids.length, parcel_ids: ids } };
    },
  }),

  "GET /v1/parcels": defineRoute({
    summary: "List parcels, newest first",
    query: filters,
    response: pageOf(parcel),
    async handler(ctx) {
      const { demo, limit, cursor, ...where } = ctx.query;
      return { body: demo ? demoPage(ctx, ctx.query) : await ctx.records.list("parcels", { limit, cursor, where }) };
    },
  }),

  "GET /v1/parcels/:id": defineRoute({
    summary: "Get a parcel",
    response: parcel,
    handler: async (ctx) => ({ body: await findParcel(ctx) }),
  }),

  "DELETE /v1/parcels/:id": defineRoute({
    summary: "Delete a parcel, which frees its place in the quota",
    errors: { forbidden: { status: 403, description: "The demo parcels are shared, and cannot be deleted." } },
    responseStatus: 204,
    retrySafe: true,
    async handler(ctx) {
      const { id, demo } = await findParcel(ctx);
      if (demo) ctx.fail(403, "forbidden", "The demo parcels are shared, and cannot be deleted.");
      ctx.records.delete("parcels", id);
      return { status: 204, quota: { parcel: -1 } };
    },
  }),
};
