import { z } from "zod";
import { Problem } from "../../base/contracts/problem.ts";
import { amount, integer, MAX_AMOUNT, text, timestamp } from "../../base/fields.ts";
import { DAY, minuteOf } from "../../base/util/time.ts";
import { planInForce } from "../../domain/customers/caller.ts";
import { planDocument } from "../../domain/customers/plan-document.ts";
import { noSuch, ownMember } from "../../domain/operators/changes/names.ts";
import type { PlanLimitEdit } from "../../domain/operators/changes/plans.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { type AnyContext, defineCall } from "../call.ts";
import { invalid } from "../input.ts";
import { listInput, pageOf, paginateAll } from "../list.ts";
import { catchUpLog } from "../scan.ts";

const edit = {
  counts: z.array(z.string()).optional().describe("The metered quantities that it counts."),
  edited: z.boolean().describe("An operator's edit is in force, and wins over the config until it is reset."),
  version: z.string().describe("For `if_version`."),
};
const poolLimits = z.object({ limit: z.int(), burst: z.int().nullable() });
const quotaLimits = z.object({ limit: z.int() });

const planSchema = z.object({
  api: z.string(),
  name: z.string(),
  billing: z.enum(["prepaid", "postpaid"]),
  grant: z.int(),
  allowance: z.int(),
  spend_limit: z.int().nullable(),
  low_balance: z.int().nullable(),
  concurrency: z.int().nullable(),
  pools: z.record(z.string(), poolLimits.extend({ window_seconds: z.int(), config: poolLimits, ...edit })),
  quotas: z.record(
    z.string(),
    quotaLimits.extend({ per: z.literal("month").nullable(), config: quotaLimits, ...edit }),
  ),
});

const precondition = z.strictObject({
  if_version: text.optional().describe("The limit's `version` as last read. If it has changed, nothing is saved."),
});

type PlanPath = { api: string; plan: string };

function named<Value>(what: string, name: string, known: Record<string, Value>): Value {
  const value = ownMember(known, name);
  if (value) return value;
  throw new Problem("not_found", `${noSuch(what, name, known)}.`);
}

function findPlan({ config: { apis } }: Runtime, path: PlanPath) {
  const api = named("API", path.api, Object.fromEntries(apis.map((api) => [api.name, api])));
  return { api, plan: named("plan", path.plan, api.plans) };
}

type EditContext = Pick<AnyContext, "runtime" | "now" | "commit"> & {
  params: PlanPath & ({ pool: string } | { quota: string });
  input: z.output<typeof precondition>;
};

function editLimit({ runtime, params, input, now, commit }: EditContext, to: PlanLimitEdit["to"]) {
  const { api, plan } = findPlan(runtime, params);
  const [kind, name] = "pool" in params ? (["pool", params.pool] as const) : (["quota", params.quota] as const);
  named<object>(kind, name, plan[`${kind}s`]);
  const key = { api: api.name, plan: params.plan, kind, name };
  return commit("editPlanLimit", {
    api: { name: api.name, plans: api.plans },
    key,
    to,
    ifVersion: input.if_version,
    now,
  });
}

export const planCalls = [
  defineCall("GET /plans", {
    role: "viewer",
    summary: "List plans in the config's order, with the limits in force and the config's own",
    input: listInput({ api: text }),
    output: pageOf(planSchema.extend({ customers: z.int() })),
    async handler(context) {
      const {
        config: { apis },
        store,
      } = context.runtime;
      const [{ edits }, inUse] = await Promise.all([store.read.pulse({ known: null }), store.read.plansInUse()]);
      const plans = apis
        .filter(({ name }) => (context.input.api ?? name) === name)
        .flatMap((api) =>
          Object.entries(api.plans).map(([name, config]) => ({
            ...planDocument(api, name, config, edits ?? []),
            customers: inUse.find((row) => row.api === api.name && row.plan === name)?.customers ?? 0,
          })),
        );
      return paginateAll(context, plans);
    },
  }),

  defineCall("PUT /plans/:api/:plan/pools/:pool", {
    role: "operator",
    summary: "Set a plan's rate limit for one pool",
    action: "plan.set_limit",
    input: precondition.extend({
      limit: amount,
      burst: amount.min(1).nullish().describe("Calls per second. Null removes it; left out, it stays as it is."),
    }),
    output: planSchema,
    handler: (context) => editLimit(context, context.input),
  }),

  defineCall("DELETE /plans/:api/:plan/pools/:pool", {
    role: "operator",
    summary: "Go back to the config's rate limit",
    action: "plan.reset_limit",
    input: precondition,
    output: planSchema,
    handler: (context) => editLimit(context, null),
  }),

  defineCall("PUT /plans/:api/:plan/quotas/:quota", {
    role: "operator",
    summary: "Set a plan's quota",
    action: "plan.set_limit",
    input: precondition.extend({ limit: amount }),
    output: planSchema,
    handler: (context) => editLimit(context, context.input),
  }),

  defineCall("DELETE /plans/:api/:plan/quotas/:quota", {
    role: "operator",
    summary: "Go back to the config's quota",
    action: "plan.reset_limit",
    input: precondition,
    output: planSchema,
    handler: (context) => editLimit(context, null),
  }),

  defineCall("GET /plans/:api/:plan/pools/:pool/preview", {
    role: "viewer",
    summary: "Replay the last day's logged calls through the limiter, to see which a limit would have refused",
    input: z.strictObject({
      limit: integer().min(0).max(MAX_AMOUNT),
      burst: integer().min(0).max(MAX_AMOUNT).optional().describe("0 for none. By default the one in force."),
    }),
    output: z.object({
      calls: z.int().describe("By the customers whom this limit governs."),
      refused: z.int().describe("Under the limits that were in force."),
      would_refuse: z.int(),
      unlogged: z.int().describe("Calls of a flood that have no row in the log. With any, `would_refuse` is too low."),
      shortened_to: timestamp.nullable().describe("Set if a whole day is too much to replay: the figures start here."),
      customers_affected: z.int(),
      customers: z
        .array(z.object({ id: z.string(), name: z.string(), calls: z.int(), would_refuse: z.int() }))
        .describe("The 20 most affected."),
    }),
    async handler({ runtime, params, input, now }) {
      const { api, plan } = findPlan(runtime, params);
      const { pools } = planInForce(api, params.plan, await runtime.directory.planEdits()) ?? plan;
      const { windowMs, burst, counts } = named("pool", params.pool, pools);
      if (counts) throw invalid("pool", "It counts usage, and the log has only calls to replay");
      await catchUpLog(runtime, true);
      const { window, per } = api.contract.limits;
      const rule = { limit: input.limit, burst: (input.burst ?? burst) || null, windowMs, window };
      return runtime.store.report.previewLimit({
        ...params,
        rule,
        perApiKey: per === "apiKey",
        since: minuteOf(now - DAY),
      });
    },
  }),
];
