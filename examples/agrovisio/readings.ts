import { type AnyContext, oneOf, round, sampleReading } from "../common.ts";

export const vegetationIndex = oneOf(["ndvi", "evi", "ndmi", "ndwi"]).default("ndvi");

const DAY_MS = 86_400_000;

export const today = () => new Date().toISOString().slice(0, 10);
export const daysBefore = (date: string, days: number) =>
  new Date(Date.parse(date) - days * DAY_MS).toISOString().slice(0, 10);

export const UNOBSERVED = {
  insufficient_data: { status: 422, description: "There are no observations for that date yet." },
};

/** The same error answers a call at once, or fails a job's attempt. */
export function assertObserved(ctx: AnyContext, date: string): void {
  if (date > today()) ctx.fail(422, "insufficient_data", `There are no observations for ${date} yet.`, { date });
}

/** A sample calculation in place of satellite data: a curve that peaks in July, varied by parcel and day. */
export function reading(parcelId: string, index: string, date: string): number {
  const season = Math.cos(((new Date(date).getUTCMonth() - 6) / 12) * 2 * Math.PI);
  return round(0.35 + 0.25 * season + 0.3 * sampleReading(parcelId, index, date), 3);
}
