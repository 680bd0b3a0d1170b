import { z } from "zod";
import { timestamp } from "../../base/fields.ts";
import { iso, SECOND } from "../../base/util/time.ts";
import { customerDocument, customerSchema } from "../../domain/customers/document.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { defineCall, type PortalContext, picked } from "../call.ts";
import { MAX_ACTIVE_API_KEYS } from "./api-keys.ts";

const poolSchema = z.object({
  pool: z.string(),
  api_key: z.string().nullable().describe("Its name, where each API key is counted apart."),
  counts: z.array(z.string()).optional().describe("The quantities that it counts, if not calls."),
  limit: z.int(),
  burst: z.int().nullable(),
  window_seconds: z.int(),
  used: z.int(),
  reset_at: timestamp,
});

const accountSchema = picked(customerSchema, [
  "id",
  "api",
  "name",
  "plan",
  "billing",
  "balance",
  "reserved",
  "expiring",
  "allowance",
  "spent",
  "spend_limit",
  "low_balance",
  "quotas",
  "concurrency",
  "created_at",
]).extend({ pools: z.array(poolSchema) });

/** What the counters say now: one for each pool, or where the contract says so, for each pool of each API key. */
async function poolsNow({ store, directory, counters }: Runtime, { api, customer }: PortalContext, now: number) {
  const filter = { customerId: customer.id, active: true, now, limit: MAX_ACTIVE_API_KEYS };
  const apiKeys = api.contract.limits.per === "apiKey" ? await store.scan.listApiKeys(filter) : [];
  const pools: z.output<typeof poolSchema>[] = [];
  for (const apiKey of apiKeys.length > 0 ? apiKeys : [null]) {
    const caller = await directory.callerFor(api, customer, { apiKeyId: apiKey?.id ?? null, user: null });
    for (const { rule, used, resetAt } of await counters.usage([...caller.pools.values()], now)) {
      const { pool, limit, burst, windowMs } = rule;
      const counts = api.plans[customer.plan]?.pools[pool]?.counts;
      const name = apiKey && (apiKey.name ?? `••••${apiKey.hint}`);
      pools.push({
        pool,
        api_key: name,
        counts,
        limit,
        burst,
        window_seconds: windowMs / SECOND,
        used,
        reset_at: iso(resetAt),
      });
    }
  }
  return pools;
}

export const accountCalls = [
  defineCall("GET /account", {
    role: "customer",
    summary: "Show the balance, what of it expires, and each limit and quota now",
    output: accountSchema,
    async handler(context) {
      const { runtime, api, customer, now } = context;
      return {
        ...customerDocument(customer, [api], await runtime.directory.planEdits(), now),
        pools: await poolsNow(runtime, context, now),
      };
    },
  }),
];
