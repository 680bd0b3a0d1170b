import { z } from "zod";
import type { LedgerEntry } from "../billing/ledger.ts";

export const exactCost = z.string().describe("In the API's unit, as an exact decimal.");

/** What a metered charge adds to its ledger entry and to its request. */
export const costSchema = z.object({
  usage: z.record(z.string(), z.number()).nullable().describe("What a metered call was charged for."),
  rates: z.record(z.string(), z.number()).nullable().describe("What `per` of each quantity costs."),
  per: z.number().nullable(),
  label: z.string().nullable(),
  cost: exactCost.nullable().describe("An exact decimal, for a charge that is metered or has a fraction."),
  estimated: z.boolean().describe("Some of `usage` was not reported, but estimated."),
  uncollected: z.int().describe("The whole units of `cost` that could not be charged, and never will be."),
});

export const COST_FIELDS = costSchema.keyof().options;

export type Costed = Pick<LedgerEntry, "cost" | "metering" | "uncollected">;

export const costDocument = (charge: Costed | undefined): z.output<typeof costSchema> => ({
  usage: charge?.metering?.usage ?? null,
  rates: charge?.metering?.rates ?? null,
  per: charge?.metering?.per ?? null,
  label: charge?.metering?.label ?? null,
  cost: charge?.cost ?? null,
  estimated: charge?.metering?.estimated ?? false,
  uncollected: charge?.uncollected ?? 0,
});
