import { z } from "zod";
import type { Route } from "../../base/config/route.ts";
import { DISCREPANCY_KINDS } from "../../domain/billing/check.ts";
import { scopeSchema, scopesOf } from "../../domain/customers/api-keys.ts";
import { defineCall } from "../call.ts";
import { listInput, pageOf, paginateAll } from "../list.ts";

const apiSchema = z.object({
  name: z.string(),
  mount: z.string().describe("`/` at the root."),
  contract: z.string(),
  unit: z.union([z.literal("credits"), z.object({ currency: z.string(), decimals: z.int() })]),
  own_credentials: z.boolean().describe("It has `authenticate`, and so takes none of Oncegate's API keys."),
  portal: z.boolean(),
  reference: z.boolean().describe("It has a public reference page."),
  scopes: z.array(scopeSchema).describe("What its API keys can be limited to."),
  plans: z.array(z.string()),
  routes: z.array(
    z.object({
      route: z.string(),
      method: z.string(),
      path: z.string(),
      summary: z.string().nullable(),
      price: z.int().nullable().describe("Null if it depends on the request."),
      metered: z.boolean(),
      pool: z.string().nullable().describe("Null if the method decides."),
      job: z.string().nullable().describe("The type of job that it starts."),
      public: z.boolean(),
      example: z.unknown().describe("A body to try it with, or null."),
    }),
  ),
});

const routeDocument = ({ name, method, path, summary, price = 0, pool, job, example, ...route }: Route) => ({
  route: name,
  method,
  path,
  summary: summary ?? null,
  price: typeof price === "number" && !route.meter ? price : null,
  metered: route.meter !== undefined,
  pool: pool ?? null,
  job: job?.type ?? null,
  public: route.public ?? false,
  example: example ?? null,
});

export const systemCalls = [
  defineCall("GET /apis", {
    role: "viewer",
    summary: "List the config's APIs and their routes, in its order",
    input: listInput({}),
    output: pageOf(apiSchema),
    handler: (context) =>
      paginateAll(
        context,
        context.runtime.config.apis.map(({ name, mount, contract, unit, identify, portal, plans, routes }) => ({
          name,
          mount: mount || "/",
          contract: contract.name,
          unit,
          own_credentials: identify !== null,
          portal: portal !== undefined,
          reference: context.runtime.config.reference,
          scopes: scopesOf({ routes }),
          plans: Object.keys(plans),
          routes: routes.map(routeDocument),
        })),
      ),
  }),

  defineCall("GET /check", {
    role: "viewer",
    summary: "Recompute balances, reservations and monthly totals from their rows",
    output: z.object({
      ok: z.boolean(),
      customers: z.int().describe("How many were checked."),
      problems: z.array(
        z.object({
          kind: z.enum(DISCREPANCY_KINDS),
          customer_id: z.string(),
          message: z.string(),
          stored: z.int(),
          computed: z.int(),
        }),
      ),
    }),
    handler: ({ runtime }) => runtime.store.report.checkBooks(),
  }),

  defineCall("GET /metrics", {
    role: "viewer",
    summary: "Read this node's metrics, for Prometheus",
    contentType: "text/plain; version=0.0.4; charset=utf-8",
    output: z.string(),
    handler: async ({ runtime }) => (await import("../metrics.ts")).renderMetrics(runtime),
  }),
];
