import type { z } from "zod";
import type { Api } from "../base/config/api.ts";
import type { Config } from "../base/config/resolve.ts";
import type { RouteOptions } from "../base/config/route.ts";
import type { Context } from "../base/config/types.ts";
import { scannedPageOf } from "../ops/scan.ts";
import type { NodeParts } from "../runtime/runtime.ts";
import { explainedRequestSchema, explainRequest, listRequests, ownRequestSchema, requestsInput } from "./requests.ts";
import { usageInput, usageOf, usageSchema } from "./usage.ts";

type Routes = Record<string, RouteOptions>;

/** The builtins that give a customer's own code what the portal shows it. */
export function historyRoutes(node: NodeParts, config: Config, api: Api): Routes {
  const { requests, usage } = api.builtins;
  return { ...(requests && requestRoutes(node, config, api, requests)), ...(usage && usageRoutes(node, usage)) };
}

const usageRoutes = (node: NodeParts, path: string): Routes => ({
  [`GET ${path}`]: {
    summary: "Show what this account was charged and used, by day",
    scope: "usage",
    query: usageInput,
    response: usageSchema,
    handler: async ({ customer, query }) => ({ body: usageSchema.parse(await usageOf(node, customer.id, query)) }),
  },
});

function requestRoutes(node: NodeParts, { retention }: Config, api: Api, path: string): Routes {
  const readerOf = ({ customer }: Context) => ({
    node,
    api,
    customerId: customer.id,
    retentionMs: retention.requestsMs,
  });
  const page = scannedPageOf(ownRequestSchema);
  return {
    [`GET ${path}`]: {
      summary: "List this account's requests",
      scope: "requests",
      query: requestsInput,
      response: page,
      async handler(ctx) {
        const query = ctx.query as unknown as z.output<typeof requestsInput>;
        return { body: page.parse(await listRequests(readerOf(ctx), query)) };
      },
    },
    [`GET ${path}/:id`]: {
      summary: "Explain a request: what happened, what it cost and what to do",
      scope: "requests",
      response: explainedRequestSchema,
      handler: async (ctx) => ({
        body: explainedRequestSchema.parse(await explainRequest(readerOf(ctx), ctx.params.id ?? "")),
      }),
    },
  };
}
