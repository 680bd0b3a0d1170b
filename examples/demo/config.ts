import type { ApiConfig, OncegateConfig, PlanConfig } from "oncegate";
import { acrelens } from "../acrelens/api.ts";
import { agrovisio } from "../agrovisio/api.ts";
import { audin } from "../audin/api.ts";
import { llm } from "../llm/api.ts";
import { sellraze } from "../sellraze/api.ts";

const limits = (scale: number): PlanConfig => ({
  listed: true,
  pools: { standard: { limit: 120 * scale }, write: { limit: 30 * scale, burst: 5 * scale } },
  quotas: { seat: 3 * scale, order: { limit: 1000 * scale, per: "month" } },
});

/** An existing backend behind the standard contract, with no handler of its own. */
const shop = (upstream: string): ApiConfig => ({
  name: "shop",
  upstream,
  plans: {
    free: { ...limits(1), grant: 100, lowBalance: 50 },
    business: { ...limits(20), grant: 2000 },
    subscription: { ...limits(20), billing: "postpaid", allowance: 100, spendLimit: 50_000 },
  },
  builtins: { account: "/v1/account", webhooks: "/v1/webhooks", requests: "/v1/requests", usage: "/v1/usage" },
  portal: { title: "Shop API", topUpUrl: "https://example.com/top-up?customer={customer_id}" },
  routes: {
    "POST /v1/orders": {
      summary: "Place an order",
      example: { sku: "espresso-1kg", quantity: 2 },
      scope: "orders",
      price: 2,
      quota: { order: 1 },
    },
    "POST /v1/payouts": {
      summary: "Send a payout",
      example: { amount: 12_500 },
      scope: "payouts",
      price: 5,
      key: "required",
    },
    "POST /v1/seats": { summary: "Add a seat", example: { email: "ada@example.com" }, quota: { seat: 1 } },
    "POST /v1/reports": {
      summary: "Export a sales report",
      example: { format: "csv" },
      scope: "reports",
      price: 35,
      retrySafe: true,
      job: { type: "report", estimate: "2s", backoff: ["1s", "3s"] },
    },
    "GET /v1/products": { summary: "List products", scope: "orders" },
  },
});

export const demoConfig = (backendUrl: string, modelUrl: string): OncegateConfig => ({
  trial: true,
  apis: [
    shop(backendUrl),
    ...[llm(modelUrl), audin, acrelens, sellraze, agrovisio].map((api) => ({ ...api, portal: true })),
  ],
  // The receiver is on loopback, and its failures should run their course while someone watches.
  webhooks: { allowHosts: ["127.0.0.1"], backoff: ["2s", "5s"] },
});
