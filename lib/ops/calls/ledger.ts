import { z } from "zod";
import { LEDGER_KINDS } from "../../../db/vocabulary.ts";
import { MAX_AMOUNT, note, oneOf, text, time } from "../../base/fields.ts";
import { ledgerDocument, ledgerEntrySchema } from "../../domain/billing/document.ts";
import { plansOf } from "../../domain/customers/document.ts";
import { catchUpLedger } from "../../runtime/catch-up-ledger.ts";
import { type CallContext, defineCall } from "../call.ts";
import { findCustomer } from "../find.ts";
import { sentKey } from "../key.ts";
import { idRange, listInput, pageOf, paginate, timeRange } from "../list.ts";

const amount = z
  .int("Expected a whole number of the API's smallest unit")
  .min(1, "Must be at least 1, in the API's smallest unit")
  .max(MAX_AMOUNT, `Must be at most ${MAX_AMOUNT.toLocaleString("en")}, in the API's smallest unit`)
  .describe("In whole units.");

const reference = text
  .nullish()
  .describe("Such as a payment's ID. A repeat gets the first entry, for good. By default the `Idempotency-Key`.");

const movement = z.strictObject({ amount, note, reference });

type Context = Pick<CallContext, "runtime" | "incoming" | "now"> & {
  params: { id: string };
  input: { note: string | null; reference?: string | null };
};

const argsOf = ({ runtime, incoming, params, input, now }: Context) => ({
  id: params.id,
  note: input.note,
  reference: input.reference ?? sentKey(incoming) ?? null,
  apis: plansOf(runtime.config.apis),
  now,
});

export const ledgerCalls = [
  defineCall("POST /customers/:id/credits", {
    role: "operator",
    summary: "Add to a customer's balance",
    action: "credit.grant",
    status: 201,
    input: movement.extend({ expires_at: time.nullish().describe("What is left of it goes at this time.") }),
    output: ledgerEntrySchema,
    handler(context) {
      const { amount, expires_at: expiresAt = null } = context.input;
      return context.commit("grantCredit", { ...argsOf(context), amount, expiresAt });
    },
  }),

  defineCall("POST /customers/:id/debits", {
    role: "operator",
    summary: "Take back credit that is neither spent nor reserved",
    action: "credit.take_back",
    status: 201,
    input: movement,
    output: ledgerEntrySchema,
    handler: (context) => context.commit("takeBackCredit", { ...argsOf(context), amount: context.input.amount }),
  }),

  defineCall("GET /customers/:id/ledger", {
    role: "viewer",
    summary: "List a customer's grants, charges, refunds, expiries and reversals",
    input: listInput({ kind: oneOf(LEDGER_KINDS), reference: text, ...timeRange }),
    output: pageOf(ledgerEntrySchema),
    csv: {
      filename: ({ params }) => `ledger-${params.id}`,
      columns: () => Object.keys(ledgerEntrySchema.shape),
      money: {
        columns: ["amount", "balance"],
        apiOf: async ({ runtime, params }) => (await findCustomer(runtime, params.id)).api,
      },
    },
    async handler(context) {
      const { runtime, params, input } = context;
      const customer = await findCustomer(runtime, params.id);
      await catchUpLedger(runtime, customer);
      const filter = {
        customerId: customer.id,
        kind: input.kind,
        reference: input.reference,
        ...idRange("led", input),
      };
      return paginate(context, (page) => runtime.store.report.listLedger({ ...filter, ...page }), ledgerDocument);
    },
  }),

  defineCall("POST /operations/:id/refund", {
    role: "support",
    summary: "Refund an operation's charge, or part of it",
    action: "charge.refund",
    status: 201,
    input: movement.extend({ amount: amount.optional().describe("By default all that is left of the charge.") }),
    output: ledgerEntrySchema,
    handler: (context) => context.commit("refundCharge", { ...argsOf(context), amount: context.input.amount }),
  }),

  defineCall("POST /ledger/:id/reverse", {
    role: "operator",
    summary: "Undo a grant, less what of it has expired: a mistake or a chargeback",
    action: "credit.reverse",
    status: 201,
    input: z.strictObject({ note }),
    output: ledgerEntrySchema,
    handler: (context) => context.commit("reverseGrant", argsOf(context)),
  }),
];
