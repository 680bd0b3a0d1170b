import { iso } from "../../base/util/time.ts";
import type { LedgerEntry } from "./ledger.ts";

export const ledgerDocument = (entry: LedgerEntry & { refunded?: boolean }) => ({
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
  refunded: entry.refunded ?? false,
});
