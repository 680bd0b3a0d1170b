import { z } from "zod";
import { timestamp } from "../../base/fields.ts";
import { defineCall } from "../call.ts";
import { findCustomer } from "../find.ts";
import { timeRange } from "../list.ts";
import { catchUpLog } from "../scan.ts";
import { minutesOf } from "../span.ts";

const figures = {
  succeeded: z.int().describe("Calls answered with a status below 400."),
  refused: z.int().describe("With a 4xx."),
  failed: z.int().describe("With a 5xx."),
  spent: z.int().describe("Charges less refunds."),
};

export const activityCalls = [
  defineCall("GET /customers/:id/activity", {
    role: "viewer",
    summary: "A customer's calls and spending over time; by default for the last hour",
    input: z.strictObject(timeRange).partial(),
    output: z.object({
      ...figures,
      shortened_to: timestamp.nullable().describe("Set if there were too many calls to count: the figures start here."),
      step_seconds: z.int(),
      points: z.array(z.object({ at: timestamp, ...figures })),
    }),
    async handler({ runtime, params, input, now }) {
      const { id: customerId } = await findCustomer(runtime, params.id);
      await catchUpLog(runtime, true);
      return runtime.store.report.customerActivity({ customerId, ...minutesOf(input, now) });
    },
  }),
];
