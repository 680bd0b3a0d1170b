import type { Kit } from "../kit.ts";
import type { LedgerKind } from "../vocabulary.ts";

export function billingTables({ table, text, integer, index, uniqueIndex, primaryKey }: Kit) {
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
        fingerprint: text(),
        note: text(),
        createdAt: integer().notNull(),
      },
      (t) => [
        // One charge and one refund per operation, whatever the code above does.
        uniqueIndex("ledger_by_operation").on(t.operationId, t.kind),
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
