import { LEDGER_KINDS } from "../../../db/vocabulary.ts";
import { oneOf } from "../../base/fields.ts";
import { ledgerDocument, ledgerEntrySchema } from "../../domain/billing/document.ts";
import { COST_FIELDS } from "../../domain/pricing/document.ts";
import { idRange, listInput, pageOf, paginate, timeRange } from "../../ops/list.ts";
import { catchUpLedger } from "../../runtime/catch-up-ledger.ts";
import { defineCall, picked } from "../call.ts";

/** Without the note and the reference, which operators write for each other. */
const entrySchema = picked(ledgerEntrySchema, [
  "id",
  "created_at",
  "kind",
  "amount",
  "balance",
  "route",
  "request_id",
  "key",
  "refunded_amount",
  "expires_at",
  "plan",
  "reversed",
  ...COST_FIELDS,
]);

export const billingCalls = [
  defineCall("GET /ledger", {
    role: "customer",
    summary: "List credit, charges, refunds and expiries",
    input: listInput({ kind: oneOf(LEDGER_KINDS), ...timeRange }),
    output: pageOf(entrySchema),
    csv: { filename: () => "ledger", columns: () => Object.keys(entrySchema.shape) },
    async handler(context) {
      const { runtime, customer, input } = context;
      await catchUpLedger(runtime, customer);
      const filter = { customerId: customer.id, kind: input.kind, ...idRange("led", input) };
      return paginate(context, (page) => runtime.store.scan.listLedger({ ...filter, ...page }), ledgerDocument);
    },
  }),
];
