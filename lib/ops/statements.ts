/** A statement as operators and customers both get it, in JSON and in CSV. */
import { z } from "zod";
import type { Api } from "../base/config/api.ts";
import { text } from "../base/fields.ts";
import { capped, sumOf } from "../base/util/group.ts";
import type { listStatements } from "../domain/billing/statements.ts";
import { usageLineSchema } from "../domain/pricing/usage.ts";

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
export const totalsSchema = z.object({
  api: z.string(),
  month: z.string(),
  ...sums,
  amount_due: z.int().describe("What to invoice: the part of the month's charges that no credit paid."),
  routes: z.array(routeSchema),
});

export const statementSchema = totalsSchema.extend({
  customer_id: z.string(),
  external_id: z.string().nullable(),
  name: z.string(),
  plan: z.string().describe("The plan that the customer is on now."),
  peaks: z.record(z.string(), z.int()).describe("The most of each quota that was active at once."),
  usage: z.array(usageLineSchema).describe("What its metered calls used, and the exact cost of that."),
});

export const withSums = (routes: z.output<typeof routeSchema>[]) => ({
  calls: sumOf(routes, ({ calls }) => calls),
  charged: capped(sumOf(routes, ({ charged }) => charged)),
  refunded: capped(sumOf(routes, ({ refunded }) => refunded)),
  routes,
});

/** `name` is the customer's already. */
const USAGE_COLUMNS = ["label", "usage_name", "quantity", "cost"];

const quotasOf = ({ plans }: Api) => [...new Set(Object.values(plans).flatMap(({ quotas }) => Object.keys(quotas)))];

type Statement = z.output<typeof statementSchema>;

export function statementDocument(
  found: Awaited<ReturnType<typeof listStatements>>[number],
  api: Api,
  month: string,
): Statement {
  const { id, externalId, name, plan, routes, usage, peaks, amountDue } = found;
  const unused = Object.keys(api.plans[plan]?.quotas ?? {}).map((quota) => [quota, 0] as const);
  return {
    customer_id: id,
    external_id: externalId,
    name,
    plan,
    api: api.name,
    month,
    ...withSums(routes),
    amount_due: amountDue,
    usage,
    peaks: { ...Object.fromEntries(unused), ...peaks },
  };
}

export const STATEMENT_AMOUNTS = ["charged", "refunded", "amount_due"];

export const statementColumns = (api: Api) => [
  ...["customer_id", "external_id", "name", "plan", "month", "route", "calls", "charged", "refunded"],
  ...quotasOf(api).map((quota) => `peak_${quota}`),
  "amount_due",
  ...USAGE_COLUMNS,
];

/**
 * A row for each route, and then for each line of usage. The peaks and the amount due are on a customer's first row
 * alone, so that every column can be summed.
 */
export function statementRows({ routes, usage, peaks, amount_due, ...statement }: Statement) {
  const [first, ...rest] = routes.map((route) => ({ ...statement, ...route }));
  const peakCells = Object.entries(peaks).map(([quota, peak]) => [`peak_${quota}`, peak]);
  const { calls, charged, refunded, ...customer } = statement;
  const lines = usage.map(({ name, ...line }) => ({ ...customer, ...line, usage_name: name }));
  return [{ ...statement, ...first, amount_due, ...Object.fromEntries(peakCells) }, ...rest, ...lines];
}
