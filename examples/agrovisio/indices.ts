import { defineRoute } from "oncegate";
import { z } from "zod";
import { ignoringNulls, isoDate, SAMPLE_NOTE } from "../common.ts";
import { demoParcel, parcelIds } from "./parcel.ts";
import { assertObserved, daysBefore, reading, today, UNOBSERVED, vegetationIndex } from "./readings.ts";

const batch = z.object({
  parcel_ids: parcelIds,
  index: vegetationIndex,
  date: isoDate.optional().describe("The day of the last value. Today by default"),
});

const series = z.array(z.object({ date: z.iso.date(), value: z.number() }));

export const indexRoutes = {
  "POST /v1/indices/batch": defineRoute({
    summary: "Read four weekly values of an index for up to 500 parcels",
    errors: UNOBSERVED,
    body: ignoringNulls(batch),
    example: { parcel_ids: ["prc_demo_wheat", "prc_demo_meadow"], index: "ndvi", date: "2026-07-15" },
    response: z.object({
      data: z.array(z.object({ parcel_id: z.string(), index: z.string(), series })),
      not_found: z.array(z.string()).describe("IDs that name no parcel. They do not fail the others"),
      note: z.string(),
    }),
    retrySafe: true,
    async handler(ctx) {
      const { parcel_ids, index, date: last = today() } = ctx.body;
      assertObserved(ctx, last);
      const parcels = await Promise.all(parcel_ids.map((id) => demoParcel(id) ?? ctx.records.get("parcels", id)));
      const dates = [21, 14, 7, 0].map((days) => daysBefore(last, days));
      const data = parcel_ids
        .filter((_, i) => parcels[i])
        .map((id) => ({
          parcel_id: id,
          index,
          series: dates.map((date) => ({ date, value: reading(id, index, date) })),
        }));
      return { body: { data, not_found: parcel_ids.filter((_, i) => !parcels[i]), note: SAMPLE_NOTE } };
    },
  }),
};
