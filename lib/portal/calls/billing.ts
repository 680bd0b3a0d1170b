import { z } from "zod";
import { LEDGER_KINDS } from "../../../db/vocabulary.ts";
import { oneOf } from "../../base/fields.ts";
import { monthOf } from "../../base/util/time.ts";
import { ledgerDocument, ledgerEntrySchema } from "../../domain/billing/document.ts";
import { COST_FIELDS } from "../../domain/pricing/document.ts";
import { idRange, listInput, pageOf, paginate, timeRange } from "../../ops/list.ts";
import {
  period,
  STATEMENT_AMOUNTS,
  statementColumns,
  statementDocument,
  statementRows,
  statementSchema,
} from "../../ops/statements.ts";
import { catchUpLedger } from "../../runtime/catch-up-ledger.ts";
import { defineCall, picked } from "../call.ts";
import { usageInput, usageOf, usageSchema } from "../usage.ts";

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
  "refunded",
  "refunded_amount",
  "expires_at",
  "plan",
  "reversed",
  ...COST_FIELDS,
]);

const ownStatementSchema = picked(statementSchema, [
  "api",
  "month",
  "customer_id",
  "external_id",
  "name",
  "plan",
  "calls",
  "charged",
  "refunded",
  "amount_due",
  "routes",
  "usage",
  "peaks",
]);

export const billingCalls = [
  defineCall("GET /usage", {
    role: "customer",
    summary: "Sum what was charged and used, by day, route and label",
    input: usageInput,
    output: usageSchema,
    handler: ({ runtime, customer, input }) => usageOf(runtime, customer.id, input),
  }),

  defineCall("GET /statements", {
    role: "customer",
    summary: "Get a month's statement, as a list of one, or of none before the account began",
    input: z.strictObject({ month: period.month }).partial(),
    output: pageOf(ownStatementSchema),
    csv: {
      filename: ({ input, now }) => `statement-${input.month ?? monthOf(now)}`,
      columns: ({ api }) => statementColumns(api),
      money: { columns: STATEMENT_AMOUNTS, apiOf: ({ api }) => api.name },
      rows: statementRows,
    },
    async handler({ runtime, api, customer: { id }, input, now }) {
      const filter = { id, customerId: id, month: input.month ?? monthOf(now), limit: 1 };
      const found = await runtime.store.scan.listStatements(filter);
      return {
        data: found.map((one) => statementDocument(one, api, filter.month)),
        has_more: false,
        next_cursor: null,
      };
    },
  }),

  defineCall("GET /ledger", {
    role: "customer",
    summary: "List credit, charges, refunds and expiries",
    input: listInput({ kind: oneOf(LEDGER_KINDS), ...timeRange }),
    output: pageOf(entrySchema),
    csv: {
      filename: () => "ledger",
      columns: () => Object.keys(entrySchema.shape),
      money: { columns: ["amount", "balance"], apiOf: ({ api }) => api.name },
    },
    async handler(context) {
      const { runtime, customer, input } = context;
      await catchUpLedger(runtime, customer);
      const filter = { customerId: customer.id, kind: input.kind, ...idRange("led", input) };
      return paginate(context, (page) => runtime.store.scan.listLedger({ ...filter, ...page }), ledgerDocument);
    },
  }),
];
