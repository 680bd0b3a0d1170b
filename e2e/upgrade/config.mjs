// One config for both releases. While the fixtures are being made, some of its handlers fail or never answer.
const troubled = process.env.MAKING_FIXTURES === "1";
const stuck = () => (troubled ? new Promise(() => {}) : { status: 201, body: { ran: "again" } });

function report({ body }) {
  if (troubled && body.then === "fail") throw new Error("Not yet");
  return troubled && body.then === "hang" ? stuck() : { body: { report: body.name } };
}

function order({ body, records, operationId }) {
  records.put("orders", operationId, { item: body.item });
  return { status: 201, body: { order: operationId } };
}

export default {
  webhooks: { allowHosts: ["127.0.0.1"] },
  apis: [
    {
      name: "default",
      mount: "/",
      builtins: { jobs: "/jobs", webhooks: "/webhooks" },
      routes: {
        "POST /orders": { price: 2, handler: order },
        "GET /orders": { handler: async ({ records }) => ({ body: { count: await records.count("orders") } }) },
        "POST /exports": { price: 3, handler: () => ({ body: { text: "0123456789".repeat(10_000) } }) },
        "POST /imports": { price: 5, once: ({ body }) => body.file, handler: () => ({ status: 201, body: {} }) },
        "POST /timeouts": { price: 7, timeout: "200ms", handler: stuck },
        "POST /crashes": { price: 11, handler: stuck },
        "POST /reports": { price: 13, retrySafe: true, job: { type: "report", backoff: ["10m"] }, handler: report },
      },
    },
  ],
};
