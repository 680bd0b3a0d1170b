import { z } from "zod";
import { OUTCOMES } from "../../db/vocabulary.ts";
import { timestamp } from "../base/fields.ts";
import { idBoundary } from "../base/util/ids.ts";
import { iso, SECOND } from "../base/util/time.ts";
import type { KnownRequest } from "../domain/explain/facts.ts";
import { LIMIT_SOURCES, limitSource } from "../domain/explain/refusals.ts";
import type { HostedApi, Runtime } from "../runtime/runtime.ts";

export const limitDecisionSchema = z.object({
  pool: z.string().nullable(),
  limit: z.int().nullable(),
  used: z.int().nullable().describe("Of the window, with this call if it was admitted."),
  refused_by: z.enum(LIMIT_SOURCES).nullable().describe("What sent the 429, if there was one."),
  window: z
    .object({
      since: timestamp,
      until: timestamp,
      limit: z.int().nullable(),
      calls: z.array(
        z.object({
          api_key_id: z.string().nullable(),
          api_key_hint: z.string().nullable(),
          outcome: z.enum(OUTCOMES),
          calls: z.int(),
        }),
      ),
    })
    .nullable()
    .describe("For a refusal by the window or the burst limit: the logged calls that had filled it."),
});

type LimitDecision = z.output<typeof limitDecisionSchema>;

/** Null for a request that no limit had a say in. */
export async function limitDecision(
  runtime: Runtime,
  api: HostedApi,
  request: KnownRequest,
): Promise<LimitDecision | null> {
  const { pool, poolLimit: limit, poolUsed: used } = request;
  const source = limitSource(request);
  if (pool === null && source === null) return null;
  return { pool, limit, used, refused_by: source, window: await filledWindow(runtime, api, request) };
}

async function filledWindow(
  { store }: Runtime,
  api: HostedApi,
  request: KnownRequest,
): Promise<LimitDecision["window"]> {
  const { at, customerId, apiKeyId, pool, poolLimit, outcome, error } = request;
  if (outcome !== "rate_limited" || customerId === null || pool === null) return null;
  // The log lists calls by the pool that counted them, and not by those that counted their quantities.
  if (limitSource(request) === "concurrency" || error?.detail?.requested !== undefined) return null;
  const { window: kind, per } = api.contract.limits;
  const burst = error?.detail?.burst;
  const lengthMs = burst === undefined ? Number(error?.detail?.window_seconds) * SECOND : SECOND;
  // A sliding window counts by the second, so it holds the whole of the second in which it starts.
  const since = kind === "sliding" && burst === undefined ? at - (at % SECOND) - lengthMs : at - (at % lengthMs);
  const until = at + 1;

  const span = { from: idBoundary("req", since), before: idBoundary("req", until) };
  const subject = { customerId, apiKeyId: (per === "apiKey" && apiKeyId) || undefined };
  const calls = await store.report.listWindowCalls({ window: { ...span, ...subject, pool } });
  return {
    since: iso(since),
    until: iso(until),
    limit: burst === undefined ? poolLimit : Number(burst),
    calls: calls.map(({ apiKeyId, hint, outcome, calls }) => ({
      api_key_id: apiKeyId,
      api_key_hint: hint,
      outcome,
      calls,
    })),
  };
}
