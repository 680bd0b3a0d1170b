import { z } from "zod";
import type { Api } from "../../base/config/api.ts";
import { text } from "../../base/fields.ts";
import { capped, sumOf } from "../../base/util/group.ts";
import { monthOf } from "../../base/util/time.ts";
import { usageLineSchema } from "../../domain/pricing/usage.ts";
import { defineCall } from "../call.ts";
import { findApi } from "../find.ts";
import { listInput, pageOf, paginate } from "../list.ts";

export const period = {
  api: text.describe("Required if there are several."),
  month: text
    .regex(/^[12]\d{3}-(0[1-9]|1[0-2])$/, "Expected a month such as 2027-01")
    .describe("In UTC, such as `2027-01`. By default the current one."),
};

const sums = {
  calls: z.int().describe("Successes of priced routes."),
  charged: z.int(),
  refunded: z.int().describe("Refunds count in the month in which they are made."),
};
const routeSchema = z.object({ route: z.string(), ...sums });
const totalsSchema = z.object({
  api: z.string(),
  month: z.string(),
  ...sums,
  amount_due: z.int().describe("What to invoice: the part of the month's charges that no credit paid."),
  routes: z.array(routeSchema),
});

const statementSchema = totalsSchema.extend({
  customer_id: z.string(),
  external_id: z.string().nullable(),
  name: z.string(),
  plan: z.string().describe("The plan that the customer is on now."),
  peaks: z.record(z.string(), z.int()).describe("The most of each quota that was active at once."),
  usage: z.array(usageLineSchema).describe("What its metered calls used, and the exact cost of that."),
});

const withSums = (routes: z.output<typeof routeSchema>[]) => ({
  calls: sumOf(routes, ({ calls }) => calls),
  charged: capped(sumOf(routes, ({ charged }) => charged)),
  refunded: capped(sumOf(routes, ({ refunded }) => refunded)),
  routes,
});

/** `name` is the customer's already. */
const USAGE_COLUMNS = ["label", "usage_name", "quantity", "cost"];

const quotasOf = ({ plans }: Api) => [...new Set(Object.values(plans).flatMap(({ quotas }) => Object.keys(quotas)))];

export const statementCalls = [
  defineCall("GET /statements", {
    role: "viewer",
    summary: "List a month's charges, refunds, amounts due and quota peaks by customer",
    input: listInput({ ...period, customer: text, q: text.describe("An ID, or part of a name or of an external ID.") }),
    output: pageOf(statementSchema),
    csv: {
      filename: ({ runtime, input, now }) => `${findApi(runtime, input.api).name}-${input.month ?? monthOf(now)}`,
      columns: ({ runtime, input }) => [
        ...["customer_id", "external_id", "name", "plan", "month", "route", "calls", "charged", "refunded"],
        ...quotasOf(findApi(runtime, input.api)).map((quota) => `peak_${quota}`),
        "amount_due",
        ...USAGE_COLUMNS,
      ],
      money: {
        columns: ["charged", "refunded", "amount_due"],
        apiOf: ({ runtime, input }) => findApi(runtime, input.api).name,
      },
      // A row for each route, and then for each line of usage. The peaks and the amount due are on a customer's first
      // row alone, so that every column can be summed.
      rows({ routes, usage, peaks, amount_due, ...statement }) {
        const [first, ...rest] = routes.map((route) => ({ ...statement, ...route }));
        const peakCells = Object.entries(peaks).map(([quota, peak]) => [`peak_${quota}`, peak]);
        const { calls, charged, refunded, ...customer } = statement;
        const lines = usage.map(({ name, ...line }) => ({ ...customer, ...line, usage_name: name }));
        return [{ ...statement, ...first, amount_due, ...Object.fromEntries(peakCells) }, ...rest, ...lines];
      },
    },
    handler(context) {
      const { runtime, input, now } = context;
      const api = findApi(runtime, input.api);
      const when = { api: api.name, month: input.month ?? monthOf(now) };
      const unused = (plan: string) => Object.keys(api.plans[plan]?.quotas ?? {}).map((quota) => [quota, 0] as const);
      return paginate(
        context,
        (page) => runtime.store.report.listStatements({ ...when, id: input.customer, text: input.q, ...page }),
        ({ id, externalId, name, plan, routes, usage, peaks, amountDue }) => ({
          customer_id: id,
          external_id: externalId,
          name,
          plan,
          ...when,
          ...withSums(routes),
          amount_due: amountDue,
          usage,
          peaks: { ...Object.fromEntries(unused(plan)), ...peaks },
        }),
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
