/** An API in euros, with the plans that credit's pages have to show. */
export default {
  apis: [
    {
      name: "shop",
      unit: { currency: "EUR", decimals: 2 },
      plans: {
        free: { quotas: { seat: 500 } },
        team: { billing: "postpaid", allowance: 5000, spendLimit: 20_000, lowBalance: 500, quotas: { seat: 500 } },
      },
      routes: { "POST /v1/reports": { price: ({ body }) => body.price, handler: () => ({ body: {} }) } },
    },
  ],
};
