import { defineRoute } from "oncegate";
import { z } from "zod";
import { find, ignoringNulls, isoDate, oneOf, recordId, round, SAMPLE_NOTE, text } from "../common.ts";
import { findParcel } from "./parcel.ts";
import { assertObserved, reading, UNOBSERVED } from "./readings.ts";

/** The most of a standing crop that each peril takes. */
const SEVERITY = { hail: 0.6, drought: 0.5, flood: 0.8, frost: 0.4, storm: 0.3, fire: 1 };

const claim = z.object({
  parcel_id: text(100),
  event_date: isoDate,
  peril: oneOf(Object.keys(SEVERITY) as (keyof typeof SEVERITY)[]),
  claim_ref: text(100).optional(),
});

const assessment = claim.extend({
  assessment_id: z.string(),
  damage_pct: z.number(),
  damaged_area_ha: z.number(),
  note: z.string(),
});

export const damageRoutes = {
  "POST /v1/damage/assess": defineRoute({
    summary: "Assess the damage to a parcel",
    errors: UNOBSERVED,
    body: ignoringNulls(claim),
    example: { parcel_id: "prc_demo_wheat", event_date: "2026-07-15", peril: "hail", claim_ref: "CLM-2026-8812" },
    response: assessment,
    pool: "expensive",
    price: 3500,
    job: { type: "damage", estimate: "5s", timeout: "10m" },
    retrySafe: true,
    // A wrong ID gets its 404 at once, and not after four attempts.
    check: (ctx) => findParcel(ctx, ctx.body.parcel_id),
    async handler(ctx) {
      const { parcel_id, event_date, peril } = ctx.body;
      const { area_ha } = await findParcel(ctx, parcel_id);
      assertObserved(ctx, event_date);
      ctx.progress(50, "measuring");

      const share = SEVERITY[peril] * reading(parcel_id, "ndvi", event_date);
      const result: z.output<typeof assessment> = {
        assessment_id: recordId("dmg", ctx),
        ...ctx.body,
        damage_pct: round(100 * share, 1),
        damaged_area_ha: round(area_ha * share),
        note: SAMPLE_NOTE,
      };
      ctx.records.put("assessments", result.assessment_id, result);
      return { body: result };
    },
  }),

  "GET /v1/damage/assessments/:id": defineRoute({
    summary: "Get an assessment",
    response: assessment,
    handler: async (ctx) => ({ body: await find(ctx, "assessments") }),
  }),
};
