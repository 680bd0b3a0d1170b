import { sql } from "drizzle-orm";
import type { Kit } from "../kit.ts";
import type { LedgerKind } from "../vocabulary.ts";
import type { Metering } from "./metering.ts";

export function billingTables({ table, text, hash, integer, json, index, uniqueIndex, primaryKey }: Kit) {
  return {
    /** Append-only, and kept for good: a charge carries enough to be explained after its operation is gone. */
    ledger: table(
      "ledger",
      {
        id: text().primaryKey(),
        customerId: text().notNull(),
        kind: text<LedgerKind>().notNull(),
        /** Negative for a charge. */
        amount: integer().notNull(),
        operationId: text(),
        requestId: text(),
        route: text(),
        key: text(),
        fingerprint: hash(),
        note: text(),
        createdAt: integer().notNull(),
        /** The customer's, after this entry. Null in entries that 0.1.0 wrote. */
        balance: integer(),
        /** The part of `amount` that is expiring credit, with the same sign. */
        expiring: integer().notNull().default(0),
        /** When a grant expires. Its expiry and its reversal repeat it. */
        expiresAt: integer(),
        /** The grant that an expiry or a reversal takes from. */
        grantId: text(),
        /** The sender's own name for a grant, a debit or a refund, by which a repeat is recognised. */
        reference: text(),
        /** The plan that a starting balance or an allowance comes from. */
        plan: text(),
        /** A charge's exact cost, as a decimal, where it is metered or has a fraction. */
        cost: text(),
        /** The whole units of that cost that could not be charged. */
        uncollected: integer().notNull().default(0),
        metering: json<Metering>(),
      },
      // A query must repeat a partial index's condition, as a literal, to use it.
      (t) => [
        // One charge per operation, whatever the code above does.
        uniqueIndex("ledger_charges").on(t.operationId).where(sql`kind = 'charge'`),
        index("ledger_refunds").on(t.operationId).where(sql`kind = 'refund'`),
        // Nearly every entry is a charge, so the others are found quickly only through an index of their own.
        index("ledger_besides_charges").on(t.customerId, t.id).where(sql`kind <> 'charge'`),
        index("ledger_by_reference").on(t.customerId, t.reference).where(sql`reference is not null`),
        index("ledger_by_customer").on(t.customerId, t.id),
        index("ledger_by_request").on(t.requestId),
      ],
    ),

    /** The ledger summed by UTC month and route. A refund counts in the month in which it is made. */
    monthlyTotals: table(
      "monthly_totals",
      {
        month: text().notNull(),
        customerId: text().notNull(),
        route: text().notNull(),
        calls: integer().notNull(),
        charged: integer().notNull(),
        refunded: integer().notNull(),
        /** The part of `charged` that expiring credit paid. */
        covered: integer().notNull().default(0),
      },
      (t) => [primaryKey({ columns: [t.month, t.customerId, t.route] })],
    ),

    /** A row for each month in which a quota changed. A month without one peaks at the last `carried` before it. */
    quotaPeaks: table(
      "quota_peaks",
      {
        customerId: text().notNull(),
        quota: text().notNull(),
        month: text().notNull(),
        peak: integer().notNull(),
        carried: integer().notNull(),
      },
      (t) => [primaryKey({ columns: [t.customerId, t.quota, t.month] })],
    ),
  };
}
