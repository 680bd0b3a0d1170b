// The same work as a DBOS workflow behind Fastify. The idempotency key is the workflow's ID, and the row is its one step.
import { DBOS } from "@dbos-inc/dbos-sdk";
import { app, customerOf, listen, validated } from "./app.mjs";
import { createOrder } from "./orders.mjs";

const workflow = DBOS.registerWorkflow(
  (/** @type {string} */ customer, /** @type {object} */ order) =>
    DBOS.runStep(() => createOrder(customer, order), { name: "store" }),
  { name: "createOrder" },
);

app.post(
  "/v1/orders",
  validated((order, request) => {
    const customer = customerOf(request);
    const id = `${customer}:${request.headers["idempotency-key"]}`;
    return DBOS.withNextWorkflowID(id, () => workflow(customer, order));
  }),
);

DBOS.setConfig({ name: "bench", systemDatabaseUrl: process.env.DATABASE_URL, systemDatabasePoolSize: 20 });
await DBOS.launch();
await listen();
