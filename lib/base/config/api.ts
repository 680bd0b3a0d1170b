import { z } from "zod";
import { MAX_AMOUNT, MAX_BALANCE } from "../util/amounts.ts";
import { HOUR, SECOND } from "../util/time.ts";
import { contractSchema } from "./contract.ts";
import * as field from "./fields.ts";
import { portalSchema } from "./portal.ts";
import { isRouteName, type Route, resolveRoute, routeSchema, tidyRouteName } from "./route.ts";
import type { ApiConfig } from "./types.ts";
import { upstreamSchema } from "./upstream.ts";

const { amount, either, name, isString } = field;

const counts = z.array(name).min(1).optional();

const pool = z
  .strictObject({
    limit: amount,
    burst: z.int().min(1).optional(),
    window: field
      .durationBetween(SECOND, Number.MAX_SAFE_INTEGER)
      .refine((ms) => ms <= HOUR, "A window is at most an hour; for a longer allowance, use a quota")
      .refine((ms) => ms % SECOND === 0, "Must be whole seconds")
      .prefault("1m"),
    counts,
  })
  .refine(({ burst, counts }) => !(burst && counts), "A pool that counts quantities cannot have a burst")
  .transform(({ burst, window, ...rest }) => ({ ...rest, burst: burst ?? null, windowMs: window }));

const quota = z
  .preprocess(
    (value) => (typeof value === "number" ? { limit: value } : value),
    z.strictObject({ limit: amount, per: z.literal("month").optional(), counts }),
  )
  .transform(({ per, ...rest }) => ({ ...rest, monthly: per === "month" }));

const plan = z.strictObject({
  billing: z.enum(["prepaid", "postpaid"]).default("prepaid"),
  listed: z.boolean().default(false),
  grant: amount.max(MAX_BALANCE).default(0),
  allowance: amount.max(MAX_AMOUNT).optional(),
  spendLimit: amount.max(MAX_AMOUNT).optional(),
  lowBalance: z.int().min(-MAX_AMOUNT).max(MAX_AMOUNT).optional(),
  pools: z
    .record(name, pool)
    .refine(
      ({ standard, write }) => !standard?.counts && !write?.counts,
      'The pools "standard" and "write" count calls. Give one that counts quantities another name, such as "tokens"',
    )
    .default({}),
  concurrency: z.int().min(1).optional(),
  quotas: z.record(name, quota).default({}),
});

const builtin = either(isString, field.path, z.literal(false)).optional();
const origin = either((value) => value === "*", z.string(), field.origin);

type Authenticate = Extract<ApiConfig["authenticate"], (request: Request) => unknown>;
const authenticateUrl = z.preprocess(
  (value) => (isString(value) ? { url: value } : value),
  z.strictObject({
    url: field.httpUrl,
    headers: z.array(field.headerName).min(1).default(["authorization", "x-api-key"]),
  }),
);

const options = z.strictObject({
  name: name.refine((text) => text !== "ops", "The name ops is reserved"),
  mount: field.path.optional(),
  contract: contractSchema.prefault("standard"),
  upstream: upstreamSchema.optional(),
  plans: z
    .record(name, plan)
    .refine((plans) => Object.keys(plans).length > 0, "Give at least one plan")
    .prefault({ default: {} }),
  routes: z.record(z.string(), routeSchema).prefault({ "ALL /*": {} }),
  timeout: field.timeout.prefault("60s"),
  maxBody: field.bodySize.prefault("10MB"),
  maxValues: z.int().min(1).default(200_000),
  authenticate: either(field.isFunction, field.callable<Authenticate>(), authenticateUrl).optional(),
  builtins: z
    .strictObject({ jobs: builtin, account: builtin, webhooks: builtin, requests: builtin, usage: builtin })
    .default({}),
  portal: portalSchema,
  unit: either(
    isString,
    z.literal("credits"),
    z.strictObject({ currency: z.string().length(3).toUpperCase(), decimals: z.int().min(0).max(8) }),
  ).default("credits"),
  cors: z.preprocess((value) => (isString(value) ? [value] : value), z.array(origin)).optional(),
});

export const apiSchema = options.transform(({ timeout, maxBody, routes: declared, ...api }, ctx) => {
  const defaults = { timeoutMs: timeout, maxBodyBytes: maxBody, maxValues: api.maxValues };
  const routes = new Map<string, Route>();
  for (const [given, routeOptions] of Object.entries(declared)) {
    const route = resolveRoute(tidyRouteName(given), routeOptions, defaults);
    const shape = route.name.replace(/\/:\w+/g, "/:");
    const twin = routes.get(shape);
    const mistakes = [...mistakesIn(route, api), ...(twin ? [`Matches the same calls as "${twin.name}"`] : [])];
    for (const message of mistakes) ctx.addIssue({ code: "custom", path: ["routes", given], message });
    routes.set(shape, route);
  }
  const hasJobs = [...routes.values()].some((route) => route.job);
  if (hasJobs && api.builtins.jobs === false) {
    ctx.addIssue({ code: "custom", path: ["builtins", "jobs"], message: "Job routes need a path to be polled at" });
  }
  return {
    ...api,
    ...defaults,
    /** Empty at the root. */
    mount: api.mount ?? `/api/${api.name}`,
    routes: [...routes.values()],
    builtins: { ...api.builtins, jobs: api.builtins.jobs ?? (hasJobs && "/v1/jobs") },
  };
});

export type Api = z.output<typeof apiSchema>;
export type Plan = z.output<typeof plan>;

function* mistakesIn(route: Route, { upstream, plans }: Pick<z.output<typeof options>, "upstream" | "plans">) {
  if (!isRouteName(route.name)) yield 'Name a route like "POST /v1/orders", "GET /v1/orders/:id" or "ALL /files/*"';
  if (!route.handler && !upstream) yield "It has no handler, and the API has no upstream to send it to";
  for (const [planName, { pools, quotas }] of Object.entries(plans)) {
    if (route.pool && pools[route.pool]?.counts) {
      yield `It names the pool "${route.pool}", which counts quantities, as every metered call does without naming it`;
    } else if (route.pool && Object.values(pools).some(({ counts }) => !counts) && !Object.hasOwn(pools, route.pool)) {
      yield `It names the pool "${route.pool}", which the plan "${planName}" lacks`;
    }
    for (const quotaName of Object.keys(route.quota ?? {})) {
      if (quotas[quotaName]?.counts) yield `It names the quota "${quotaName}", which counts what meters report`;
      if (!Object.hasOwn(quotas, quotaName))
        yield `It names the quota "${quotaName}", which the plan "${planName}" lacks`;
    }
  }
}
