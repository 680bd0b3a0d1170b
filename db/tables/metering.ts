import type { Kit } from "../kit.ts";

/** How an operation is metered. It is fixed at the claim, so a change of the config does not reach work under way. */
export interface MeterTerms {
  rates: Record<string, number>;
  per: number;
  label: string | null;
  estimate: Record<string, number>;
  /** For a quantity without a rate, the quantity whose rate it takes. */
  fallbacks?: Record<string, string>;
}

/** What a metered charge was for. */
export interface Metering extends Pick<MeterTerms, "rates" | "per" | "label"> {
  usage: Record<string, number>;
  estimated: boolean;
}

export function meteringTables({ table, text, integer, index, primaryKey }: Kit) {
  return {
    /** The ledger's metered charges, summed by UTC day. Quantities and costs are exact decimals. */
    meterTotals: table(
      "meter_totals",
      {
        customerId: text().notNull(),
        /** `2027-01-31` */
        day: text().notNull(),
        route: text().notNull(),
        /** Empty where there is none. */
        label: text().notNull(),
        name: text().notNull(),
        calls: integer().notNull(),
        quantity: text().notNull(),
        cost: text().notNull(),
      },
      (t) => [
        primaryKey({ columns: [t.customerId, t.day, t.route, t.label, t.name] }),
        // In the order of a report's lines, so that summing a month of all customers needs no sort.
        index("meter_totals_by_day").on(t.day, t.route, t.label, t.name, t.customerId),
      ],
    ),
  };
}
