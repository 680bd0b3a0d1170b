const echo = ({ body }) => ({ status: 201, body: { received: body } });

/** What the dashboard's tests serve, unless a file says `test.use({ config })`. */
export default {
  apis: [
    {
      name: "shop",
      plans: {
        free: {
          grant: 100,
          pools: { standard: { limit: 600 }, write: { limit: 600 }, expensive: { limit: 2 } },
          quotas: { seat: 3 },
        },
        pro: {
          grant: 10_000,
          pools: { standard: { limit: 6000 }, write: { limit: 6000 }, expensive: { limit: 20 } },
          quotas: { seat: 50 },
        },
      },
      routes: {
        "GET /v1/orders": { handler: () => ({ body: { data: [] } }) },
        "POST /v1/orders": { price: 2, example: { item: "lamp", quantity: 1 }, handler: echo },
        "POST /v1/seats": { quota: { seat: 1 }, handler: echo },
        "POST /v1/exports": { pool: "expensive", price: 5, handler: echo },
        // With an idempotency key, this leaves the operation held.
        "POST /v1/stalls": { price: 3, timeout: "50ms", handler: () => new Promise(() => {}) },
        // Fails for good if the body has `fail: true`.
        "POST /v1/reports": {
          price: 10,
          retrySafe: true,
          job: { type: "report", backoff: ["50ms"] },
          handler: (ctx) => (ctx.body?.fail ? ctx.fail(500, "report_failed", "The source is down.") : echo(ctx)),
        },
      },
    },
  ],
  webhooks: { allowHosts: ["127.0.0.1"] },
};
