const LOGO =
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 28 28"><rect width="28" height="28" rx="7" fill="#3b3fd8"/>' +
  '<path d="M7 12v4M11.7 8v12M16.3 10v8M21 13v2" stroke="#fff" stroke-width="2.4" stroke-linecap="round"/></svg>';
const CENTS_A_MINUTE = { "scribe-small": 0.6, "scribe-large": 2.4 };

export default {
  webhooks: { allowHosts: ["127.0.0.1"], backoff: ["1h"] },
  apis: [
    {
      name: "speech",
      unit: { currency: "USD", decimals: 2 },
      portal: {
        title: "Murmur",
        logo: `data:image/svg+xml,${encodeURIComponent(LOGO)}`,
        color: "#3b3fd8",
        topUpUrl: "https://murmur.example/top-up?customer={customer_id}",
      },
      builtins: { usage: "/v1/usage" },
      plans: {
        team: {
          grant: 50_000,
          allowance: 5000,
          spendLimit: 100_000,
          pools: { standard: { limit: 600, burst: 200 }, write: { limit: 300 } },
          quotas: { voice: 10 },
        },
      },
      routes: {
        "POST /v1/transcripts": {
          scope: "transcripts",
          meter: {
            per: 60,
            rates: ({ body }) => ({ seconds: CENTS_A_MINUTE[body.model] }),
            estimate: { seconds: 600 },
            label: ({ body }) => body.model,
          },
          handler: ({ body }) => ({ body: { text: "Hello" }, usage: { seconds: body.seconds } }),
        },
        "POST /v1/voices": {
          scope: "voices",
          price: 250,
          quota: { voice: 1 },
          handler: () => ({ status: 201, body: {} }),
        },
        "POST /v1/translations": { scope: "translations", price: 12, handler: () => ({ body: {} }) },
        "POST /v1/exports": {
          scope: "transcripts",
          price: 90,
          retrySafe: true,
          job: { type: "export", backoff: ["10ms"] },
          handler({ body, attempt }) {
            if (attempt <= body.failures) throw new Error("A secret of the vendor's");
            return { body: { rows: 1280, url: "https://files.murmur.example/export.csv" } };
          },
        },
      },
    },
    { name: "bare", portal: true, authenticate: () => null, routes: {} },
  ],
};
