import type { OncegateConfig, RouteConfig } from "../lib/index.ts";
import { CALLS_PER_MINUTE, JOB_CONCURRENCY, orderSchema } from "./work.mjs";

const { UPSTREAM_URL, LOG_RETENTION_SECONDS } = process.env;

const createOrder: RouteConfig = {
  body: orderSchema,
  // For the order of 5 MB.
  maxValues: 500_000,
  handler: ({ body, operationId: id, records }) => {
    records.put("orders", id, body);
    return { status: 201, body: { id, status: "created" } };
  },
};

const CENTS: Record<string, Record<string, number>> = { small: { input: 15, output: 60 } };

const forwarded: Record<string, RouteConfig> = {
  "POST /v1/forwarded": { body: orderSchema },
  "GET /v1/forwarded": {},
  "POST /v1/transfers": {},
  "POST /fixed/chat/completions": { price: 1 },
  "POST /metered/chat/completions": {
    meter: { read: "openai", per: 1_000_000, rates: (ctx) => CENTS[ctx.body.model] },
  },
};

const pools = { standard: { limit: CALLS_PER_MINUTE } };

export default {
  apis: [
    {
      name: "shop",
      mount: "/",
      upstream: UPSTREAM_URL,
      plans: {
        default: { grant: 1e12, pools },
        subscription: { billing: "postpaid", allowance: 1e12, spendLimit: 2e12, lowBalance: 500, pools },
      },
      routes: {
        "POST /v1/orders": createOrder,
        "POST /v1/priced-orders": { ...createOrder, price: 1 },
        "POST /v1/echo": { price: 1, handler: ({ body }) => ({ status: 201, body }) },
        "POST /v1/reports": { job: { type: "report" }, retrySafe: true, handler: () => ({ body: {} }) },
        ...(UPSTREAM_URL && forwarded),
      },
    },
  ],
  jobs: { concurrency: JOB_CONCURRENCY },
  ...(LOG_RETENTION_SECONDS && { retention: { requests: `${Number(LOG_RETENTION_SECONDS)}s` } }),
} satisfies OncegateConfig;
