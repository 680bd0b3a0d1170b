import { z } from "zod";
import { SAMPLE_NOTE, sampleReading, sum, text } from "../common.ts";

export const property = z.object({
  address: text(300),
  state: text(40).describe("A US state, such as NM"),
  mode: text(40).describe("What the land is for. off_grid weighs sun and water most; any other weighs all alike"),
});

export const report = property.extend({
  id: z.string(),
  score: z.int().describe("From 0 to 100"),
  factors: z.object({ solar: z.int(), water: z.int(), access: z.int() }),
  note: z.string(),
  created_at: z.iso.datetime(),
});

/** A sample calculation: three readings that the address determines, weighted by the mode. */
export function buildReport(id: string, input: z.output<typeof property>): z.output<typeof report> {
  const rate = (factor: string) => Math.round(100 * sampleReading(factor, input.address, input.state));
  const factors = { solar: rate("solar"), water: rate("water"), access: rate("access") };
  const weight = input.mode.toLowerCase() === "off_grid" ? 3 : 1;
  const score = Math.round(sum([weight * factors.solar, weight * factors.water, factors.access]) / (2 * weight + 1));
  return { id, ...input, score, factors, note: SAMPLE_NOTE, created_at: new Date().toISOString() };
}
