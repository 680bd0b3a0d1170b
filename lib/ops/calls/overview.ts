import { z } from "zod";
import { OUTCOMES } from "../../../db/vocabulary.ts";
import { text, timestamp } from "../../base/fields.ts";
import { defineCall } from "../call.ts";
import { timeRange } from "../list.ts";
import { catchUpLog } from "../scan.ts";
import { minutesOf } from "../span.ts";

const byOutcome = z.record(z.enum(OUTCOMES), z.int());
const counts = {
  calls: z.int(),
  outcomes: byOutcome,
  failed: byOutcome.describe("Those that were answered with a 5xx."),
};
const figures = {
  ...counts,
  latency_ms: z
    .record(z.enum(["p50", "p95", "p99"]), z.number().nullable())
    .describe("Of executed calls, estimated from a histogram."),
};

export const overviewCalls = [
  defineCall("GET /traffic", {
    role: "viewer",
    summary: "Calls by outcome, latency and the charges that replays avoided; by default for the last hour",
    input: z.strictObject({ api: text, ...timeRange }).partial(),
    output: z.object({
      ...figures,
      unlogged: z.int().describe("Calls of a flood, which are counted here but have no row in the request log."),
      charges_avoided: z.array(z.object({ api: z.string(), amount: z.int() })),
      routes: z
        .array(
          z.object({
            api: z.string().nullable(),
            route: z.string().nullable(),
            ...counts,
            mean_ms: z.number().nullable(),
          }),
        )
        .describe("The ten busiest."),
      step_seconds: z.int(),
      points: z.array(z.object({ at: timestamp, ...figures })),
    }),
    async handler({ runtime, input, now }) {
      await catchUpLog(runtime, true);
      return runtime.store.report.summariseTraffic({ api: input.api, ...minutesOf(input, now) });
    },
  }),
];
