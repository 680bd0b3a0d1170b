// The smallest paid API: npm start -- --config examples/shop.config.mjs

/** @type {import("oncegate").OncegateConfig} */
export default {
  trial: true,
  apis: [
    {
      name: "shop",
      mount: "/",
      plans: { default: { grant: 100 } },
      routes: {
        "POST /v1/orders": {
          price: 7,
          example: { sku: "espresso" },
          handler: (ctx) => ({ status: 201, body: { id: ctx.operationId, ...ctx.body } }),
        },
      },
    },
  ],
};
