import { z } from "zod";
import { LEDGER_KINDS } from "../../../db/vocabulary.ts";
import { MAX_AMOUNT, note, oneOf, timestamp } from "../../base/fields.ts";
import { newId } from "../../base/util/ids.ts";
import { ledgerDocument } from "../../domain/billing/document.ts";
import { defineCall } from "../call.ts";
import { findCustomer } from "../find.ts";
import { idRange, listInput, pageOf, paginate, timeRange } from "../list.ts";

const ledgerEntrySchema = z.object({
  id: z.string(),
  created_at: timestamp,
  customer_id: z.string(),
  kind: z.enum(LEDGER_KINDS),
  amount: z.int().describe("Negative for a charge, and for credit that was taken back."),
  route: z.string().nullable(),
  operation_id: z.string().nullable(),
  request_id: z.string().nullable(),
  key: z.string().nullable().describe("The call's idempotency key."),
  note: z.string().nullable(),
  refunded: z.boolean().describe("This is a charge, and it has been refunded."),
});

const posted = ledgerEntrySchema.extend({ balance: z.int().describe("The customer's, after this entry.") });
const movement = z.strictObject({ amount: z.int().min(1).max(MAX_AMOUNT).describe("In whole units."), note });
const stamp = (now: number) => ({ ledgerId: newId("led", now), now });

export const ledgerCalls = [
  defineCall("POST /customers/:id/credits", {
    role: "operator",
    summary: "Add to a customer's balance",
    action: "credit.grant",
    status: 201,
    input: movement,
    output: posted,
    handler: ({ params, input, now, commit }) => commit("grantCredit", { id: params.id, ...input, ...stamp(now) }),
  }),

  defineCall("POST /customers/:id/debits", {
    role: "operator",
    summary: "Take back credit that is neither spent nor reserved",
    action: "credit.take_back",
    status: 201,
    input: movement,
    output: posted,
    handler: ({ params, input: { amount, note }, now, commit }) =>
      commit("grantCredit", { id: params.id, amount: -amount, note, ...stamp(now) }),
  }),

  defineCall("GET /customers/:id/ledger", {
    role: "viewer",
    summary: "List a customer's grants, charges and refunds",
    input: listInput({ kind: oneOf(LEDGER_KINDS), ...timeRange }),
    output: pageOf(ledgerEntrySchema),
    csv: { filename: ({ params }) => `ledger-${params.id}`, columns: () => Object.keys(ledgerEntrySchema.shape) },
    async handler(context) {
      const { runtime, params, input } = context;
      const { id: customerId } = await findCustomer(runtime, params.id);
      const filter = { customerId, kind: input.kind, ...idRange("led", input) };
      return paginate(context, (page) => runtime.store.report.listLedger({ ...filter, ...page }), ledgerDocument);
    },
  }),

  defineCall("POST /operations/:id/refund", {
    role: "support",
    summary: "Refund an operation's charge, at most once",
    action: "charge.refund",
    status: 201,
    input: z.strictObject({ note }),
    output: posted,
    handler: ({ params, input, now, commit }) => commit("refundCharge", { id: params.id, ...input, ...stamp(now) }),
  }),
];
