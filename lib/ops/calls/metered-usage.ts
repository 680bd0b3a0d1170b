import { z } from "zod";
import { text } from "../../base/fields.ts";
import { monthOf } from "../../base/util/time.ts";
import { daysOf, usageReportSchema } from "../../domain/pricing/usage.ts";
import { defineCall } from "../call.ts";
import { findApi, findCustomer } from "../find.ts";
import { period } from "../statements.ts";

export const meteredUsageCalls = [
  defineCall("GET /metered-usage", {
    role: "viewer",
    summary: "Sum a month's metered usage by day, route and label, for an API or one customer",
    input: z.strictObject({ ...period, customer: text }).partial(),
    output: usageReportSchema.extend({ api: z.string(), month: z.string() }),
    async handler({ runtime, input, now }) {
      const customer = input.customer === undefined ? undefined : await findCustomer(runtime, input.customer);
      const api = customer?.api ?? findApi(runtime, input.api).name;
      const month = input.month ?? monthOf(now);
      const usage = await runtime.store.report.meteredUsage({ api, customerId: customer?.id, days: daysOf(month) });
      return { api, month, ...usage };
    },
  }),
];
