import { z } from "zod";
import type { Api } from "../../base/config/api.ts";
import type { RouteOptions } from "../../base/config/route.ts";
import { remaining } from "../../base/contracts/limit-headers.ts";
import { Problem } from "../../base/contracts/problem.ts";
import { iso, SECOND } from "../../base/util/time.ts";
import { customerDocument, customerSchema } from "../../domain/customers/document.ts";
import type { NodeParts } from "../../runtime/runtime.ts";
import { RequestContext } from "../run/context.ts";

const poolSchema = customerSchema.shape.pools.valueType.extend({ remaining: z.int(), reset_at: z.iso.datetime() });

const accountSchema = customerSchema.omit({ metadata: true }).extend({
  pools: z.record(z.string(), poolSchema),
  burst: z.int().nullable().describe("The most calls per second in the `standard` pool."),
});

/** The `account` builtin: the customer as operators see it, less their `metadata`, and what is left of its pools. */
export function accountRoutes(node: NodeParts, api: Api, path: string): Record<string, RouteOptions> {
  const { store, counters, directory, clock } = node;
  return {
    [`GET ${path}`]: {
      summary: "Show the plan, the balance, rate limits and quotas",
      response: accountSchema,
      async handler(ctx) {
        // The caller's own rules, since a contract may count each API key apart.
        const caller = RequestContext.callerOf(ctx);
        const customer = await store.read.getCustomer({ customerId: ctx.customer.id });
        if (!caller || !customer) throw new Problem("unauthorized");
        const now = clock.now();
        const pools: Record<string, z.output<typeof poolSchema>> = {};
        for (const usage of await counters.usage([...caller.pools.values()], now)) {
          const { pool, limit, burst, windowMs } = usage.rule;
          const left = { remaining: remaining(usage), reset_at: iso(usage.resetAt) };
          pools[pool] = { limit, burst, window_seconds: windowMs / SECOND, ...left };
        }
        const { metadata: _, ...document } = customerDocument(customer, [api], await directory.planEdits(), now);
        return { body: { ...document, pools, burst: pools.standard?.burst ?? null } };
      },
    },
  };
}
