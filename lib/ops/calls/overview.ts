import { z } from "zod";
import { OUTCOMES } from "../../../db/vocabulary.ts";
import { text, timestamp } from "../../base/fields.ts";
import { idBoundary } from "../../base/util/ids.ts";
import { DAY, iso } from "../../base/util/time.ts";
import { defineCall } from "../call.ts";
import { timeRange } from "../list.ts";
import { recentSince } from "../pool-usage.ts";
import { catchUpLog } from "../scan.ts";
import { minutesOf } from "../span.ts";

const MAX_COUNT = 10_000;

const counts = { calls: z.int(), outcomes: z.record(z.enum(OUTCOMES), z.int()) };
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

  defineCall("GET /attention", {
    role: "viewer",
    summary: "What needs an operator's attention",
    input: z.strictObject({ api: text.optional() }),
    output: z.object({
      max_count: z.int().describe("Counting stops here."),
      failures_since: timestamp.describe("Jobs and deliveries are those made since then."),
      held_keys: z.int(),
      failed_jobs: z.int(),
      limited_customers: z.int().describe("Refused by a rate limit in the last few minutes."),
      failed_deliveries: z.int(),
      retrying_deliveries: z.int(),
      first_steps: z
        .object({ request: z.boolean(), customer: z.boolean(), api_key: z.boolean() })
        .describe("Which of them a new install has taken."),
    }),
    async handler({ runtime, input: { api }, now }) {
      await catchUpLog(runtime, true);
      const found = await runtime.store.report.countAttention({
        api,
        limit: MAX_COUNT,
        firstJobId: idBoundary("job", now - DAY),
        firstDeliveryId: idBoundary("dlv", now - DAY),
        refusedSince: recentSince(runtime, now),
      });
      const { request, customer, apiKey } = await runtime.store.report.firstSteps();
      // Callers whom `authenticate` identifies need no API key.
      const keyless = customer && runtime.config.apis.some(({ identify }) => identify);
      return {
        max_count: MAX_COUNT,
        failures_since: iso(now - DAY),
        held_keys: found.heldKeys,
        failed_jobs: found.failedJobs,
        limited_customers: found.limitedCustomers,
        failed_deliveries: found.failedDeliveries,
        retrying_deliveries: found.retryingDeliveries,
        first_steps: { request, customer, api_key: apiKey || keyless },
      };
    },
  }),
];
