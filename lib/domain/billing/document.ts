import { z } from "zod";
import { LEDGER_KINDS } from "../../../db/vocabulary.ts";
import { timestamp } from "../../base/fields.ts";
import { iso, isoOrNull } from "../../base/util/time.ts";
import { costDocument, costSchema } from "../pricing/document.ts";
import type { LedgerEntry } from "./ledger.ts";

export const ledgerEntrySchema = z.object({
  id: z.string(),
  created_at: timestamp,
  customer_id: z.string(),
  kind: z.enum(LEDGER_KINDS),
  amount: z.int().describe("Negative for whatever lowers the balance."),
  route: z.string().nullable(),
  operation_id: z.string().nullable(),
  request_id: z.string().nullable(),
  key: z.string().nullable().describe("The call's idempotency key."),
  note: z.string().nullable(),
  refunded: z.boolean().describe("This is a charge, and all of it has been refunded."),
  refunded_amount: z.int().describe("How much of a charge has been refunded."),
  balance: z.int().describe("The customer's, after this entry."),
  reference: z.string().nullable(),
  expires_at: timestamp.nullable().describe("When a grant expires. Its expiry and its reversal repeat it."),
  plan: z.string().nullable().describe("The plan that a starting balance or an allowance comes from."),
  grant_id: z.string().nullable().describe("The grant that an expiry or a reversal takes from."),
  reversed: z.boolean().describe("This is a grant, and it has been reversed."),
  ...costSchema.shape,
});

/** An entry with what has become of it since. */
export type ListedEntry = LedgerEntry & { refunded: number; reversed: boolean };

export const ledgerDocument = (entry: ListedEntry): z.output<typeof ledgerEntrySchema> => ({
  id: entry.id,
  created_at: iso(entry.createdAt),
  customer_id: entry.customerId,
  kind: entry.kind,
  amount: entry.amount,
  route: entry.route,
  operation_id: entry.operationId,
  request_id: entry.requestId,
  key: entry.key,
  note: entry.note,
  refunded: entry.refunded > 0 && entry.refunded === -entry.amount,
  refunded_amount: entry.refunded,
  balance: entry.balance ?? 0,
  reference: entry.reference,
  expires_at: isoOrNull(entry.expiresAt),
  plan: entry.plan,
  grant_id: entry.grantId,
  reversed: entry.reversed,
  ...costDocument(entry),
});

/** An entry as it was when it was posted, which is also what a repeat of its reference gets. */
export const postedDocument = (entry: LedgerEntry) => ledgerDocument({ ...entry, refunded: 0, reversed: false });
