import { z } from "zod";
import { text } from "../../base/fields.ts";
import { monthOf } from "../../base/util/time.ts";
import { defineCall } from "../call.ts";
import { findApi } from "../find.ts";
import { listInput, pageOf, paginate } from "../list.ts";
import {
  period,
  STATEMENT_AMOUNTS,
  statementColumns,
  statementDocument,
  statementRows,
  statementSchema,
  totalsSchema,
  withSums,
} from "../statements.ts";

export const statementCalls = [
  defineCall("GET /statements", {
    role: "viewer",
    summary: "List a month's charges, refunds, amounts due and quota peaks by customer",
    input: listInput({ ...period, customer: text, q: text.describe("An ID, or part of a name or of an external ID.") }),
    output: pageOf(statementSchema),
    csv: {
      filename: ({ runtime, input, now }) => `${findApi(runtime, input.api).name}-${input.month ?? monthOf(now)}`,
      columns: ({ runtime, input }) => statementColumns(findApi(runtime, input.api)),
      money: {
        columns: STATEMENT_AMOUNTS,
        apiOf: ({ runtime, input }) => findApi(runtime, input.api).name,
      },
      rows: statementRows,
    },
    handler(context) {
      const { runtime, input, now } = context;
      const api = findApi(runtime, input.api);
      const when = { api: api.name, month: input.month ?? monthOf(now) };
      return paginate(
        context,
        (page) => runtime.store.report.listStatements({ ...when, id: input.customer, text: input.q, ...page }),
        (statement) => statementDocument(statement, api, when.month),
      );
    },
  }),

  defineCall("GET /statements/totals", {
    role: "viewer",
    summary: "Sum a month's statements over all of an API's customers",
    input: z.strictObject(period).partial(),
    output: totalsSchema.extend({ customers: z.int().describe("Those with a priced call or a refund.") }),
    async handler({ runtime, input, now }) {
      const when = { api: findApi(runtime, input.api).name, month: input.month ?? monthOf(now) };
      const { customers, routes, amountDue } = await runtime.store.report.sumStatements(when);
      return { ...when, customers, ...withSums(routes), amount_due: amountDue };
    },
  }),
];
