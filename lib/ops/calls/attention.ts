import { z } from "zod";
import { MAX_COUNTED } from "../../../db/vocabulary.ts";
import { text, timestamp } from "../../base/fields.ts";
import { sumOf } from "../../base/util/group.ts";
import { iso } from "../../base/util/time.ts";
import { attentionDocument, attentionSchema } from "../../domain/attention/document.ts";
import { FAILURES_MS } from "../../domain/attention/reports.ts";
import { ATTENTION_TYPES, type AttentionType, type CountType } from "../../domain/attention/types.ts";
import { currentAttention } from "../attention.ts";
import { defineCall } from "../call.ts";

const rankOf = ({ type }: { type: string }) => ATTENTION_TYPES.indexOf(type as AttentionType);

export const attentionCalls = [
  defineCall("GET /attention", {
    role: "viewer",
    summary: "What needs an operator's attention",
    input: z.strictObject({ api: text.optional() }),
    output: z.object({
      items: z.array(attentionSchema).describe("Errors first. With `api`, those of the whole gateway too."),
      max_count: z.int().describe("Counting stops here, for each API."),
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
      const items = (await currentAttention(runtime))
        .map(attentionDocument)
        .filter((item) => api === undefined || item.api === null || item.api === api)
        .sort((a, b) => a.severity.localeCompare(b.severity) || rankOf(a) - rankOf(b));
      const total = (type: CountType) => sumOf(items, (item) => (item.type === type ? item.count : 0));
      const { request, customer, apiKey } = await runtime.store.report.firstSteps();
      // Callers whom `authenticate` identifies need no API key.
      const keyless = customer && runtime.config.apis.some(({ identify }) => identify);
      return {
        items,
        max_count: MAX_COUNTED,
        failures_since: iso(now - FAILURES_MS),
        held_keys: total("keys.held"),
        failed_jobs: total("jobs.failed"),
        limited_customers: total("customers.limited"),
        failed_deliveries: total("deliveries.failed"),
        retrying_deliveries: total("deliveries.retrying"),
        first_steps: { request, customer, api_key: apiKey || keyless },
      };
    },
  }),

  defineCall("POST /attention/:id/dismiss", {
    role: "operator",
    summary: "Take an event off the list, until it happens again",
    action: "attention.dismiss",
    output: attentionSchema.pick({ id: true, type: true, api: true, subject: true, count: true }),
    handler: ({ params: { id }, now, commit }) => commit("dismissAttention", { id, now }),
  }),
];
