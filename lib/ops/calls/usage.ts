import { z } from "zod";
import { flag, text, time, timestamp } from "../../base/fields.ts";
import { decodeCursor, toPage } from "../../base/util/cursor.ts";
import { minuteOf } from "../../base/util/time.ts";
import { defineCall } from "../call.ts";
import { invalid } from "../input.ts";
import { listInput, pageOf, timeRange } from "../list.ts";
import { usageNow, usagePerMinute } from "../pool-usage.ts";
import { catchUpLog } from "../scan.ts";
import { minutesOf } from "../span.ts";

const refusals = {
  window_refusals: z.int().describe("Calls refused by the window's limit."),
  burst_refusals: z.int().describe("Calls refused by the limit per second."),
};

const usageSchema = z.object({
  minute: timestamp.nullable().describe("Null without `since`, where refusals are those of the last few minutes."),
  api: z.string(),
  customer_id: z.string(),
  customer_name: z.string(),
  plan: z.string(),
  api_key_id: z.string().nullable().describe("Null for a counter that all of a customer's API keys share."),
  pool: z.string(),
  limit: z.int().nullable().describe("In force now. Null for a past minute of a pool that the plan no longer has."),
  burst: z.int().nullable(),
  window_seconds: z.int().nullable(),
  used: z.int().describe("Calls admitted in the current window, or in the minute."),
  reset_at: timestamp.describe("When the window next frees a slot, or the minute ends."),
  ...refusals,
});

export const usageCalls = [
  defineCall("GET /usage", {
    role: "viewer",
    summary: "Each pool's usage against its limit: now, or with `since` per minute and API key",
    input: listInput({
      api: text,
      customer: text.describe("With it, idle pools are listed too."),
      pool: text,
      refused: flag.describe("Only where calls were refused."),
      since: time.describe("From the minute that has this time."),
      summed: flag.describe(
        "With `since`: the pools that refused calls since then, as they stand now, with those refusals.",
      ),
      until: timeRange.until,
    }),
    output: pageOf(usageSchema),
    async handler({ runtime, input: { since, summed, limit, cursor, ...filter }, now }) {
      if (since === undefined && filter.until !== undefined) throw invalid("until", "Give since too");
      const isNow = since === undefined || summed;
      const scope = isNow ? "usage now" : "usage per minute";
      const page = { before: decodeCursor(scope, cursor), limit: limit + 1 };
      await catchUpLog(runtime, true);
      const rows: { position: string; item: z.output<typeof usageSchema> }[] = isNow
        ? await usageNow(
            runtime,
            since === undefined ? filter : { ...filter, since: minuteOf(since), refused: true },
            page,
            now,
          )
        : await usagePerMinute(runtime, { ...filter, since: minuteOf(since) }, page);
      return toPage(
        rows,
        { scope, limit },
        ({ position }) => position,
        ({ item }) => item,
      );
    },
  }),

  defineCall("GET /usage/history", {
    role: "viewer",
    summary: "Usage and refusals over time, in even steps",
    input: z.strictObject({ api: text, customer: text, api_key: text, pool: text, ...timeRange }).partial(),
    output: z.object({
      step_seconds: z.int(),
      points: z.array(
        z.object({
          at: timestamp,
          busiest_minute: z
            .int()
            .nullable()
            .describe("The most calls admitted in one minute. Null without `customer`."),
          ...refusals,
        }),
      ),
    }),
    async handler({ runtime, input: { api_key: apiKey, ...input }, now }) {
      await catchUpLog(runtime, true);
      return runtime.store.report.usageHistory({ ...input, apiKey, ...minutesOf(input, now) });
    },
  }),
];
