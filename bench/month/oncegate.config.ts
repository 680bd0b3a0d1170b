import type { Context, OncegateConfig, RouteConfig } from "../../lib/index.ts";
import { orderSchema } from "../work.mjs";

const created: RouteConfig["handler"] = ({ operationId: id }) => ({ status: 201, body: { id, status: "created" } });
const pools = { standard: { limit: 1000 }, exports: { limit: 0 } };

/** A route for each kind of row that the pages show. */
export const configFor = (upstream: string | undefined): OncegateConfig => ({
  apis: [
    {
      name: "shop",
      mount: "/",
      upstream,
      portal: true,
      builtins: { webhooks: "/v1/webhooks" },
      plans: { default: { grant: 1e9, pools } },
      routes: {
        "GET /v1/products": { handler: () => ({ body: [] }) },
        "POST /v1/orders": { price: 2, body: orderSchema, handler: created },
        "POST /v1/refunds": { price: 1, handler: created },
        "POST /v1/exports": { pool: "exports", handler: created },
        "POST /v1/labels": { handler: () => ({ status: 500, body: {} }) },
        "POST /v1/chat": {
          meter: {
            rates: { input: 1, output: 4 },
            estimate: { input: 99 },
            label: (ctx: Context) => `${ctx.body.model}`,
          },
          handler: () => ({ body: {}, usage: { input: 40, output: 12 } }),
        },
        "POST /v1/reports": {
          price: 5,
          job: { type: "report", backoff: [] },
          handler: ({ body }) => ({ status: Number(body.status), body: {} }),
        },
        ...(upstream && { "POST /v1/payouts": { price: 3 } }),
      },
    },
  ],
  webhooks: { allowHosts: ["127.0.0.1"] },
});

export default configFor(undefined);
