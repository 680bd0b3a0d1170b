// The same work on Express, with nothing on disk.
import express from "express";
import { rateLimit } from "express-rate-limit";
import { CALLS_PER_MINUTE, orderSchema } from "../work.mjs";
import { once } from "./once.mjs";
import { authenticate, createOrder, orders } from "./orders.mjs";

const app = express().disable("etag").disable("x-powered-by");

app.use((request, response, next) => {
  response.locals.customer = authenticate(request.headers.authorization);
  if (response.locals.customer) next();
  else response.status(401).json({ error: "unauthorized" });
});
app.use(rateLimit({ limit: CALLS_PER_MINUTE, windowMs: 60_000, keyGenerator: (_, { locals }) => locals.customer }));

app.post("/v1/orders", express.json(), async (request, response) => {
  const { data: order, error } = orderSchema.safeParse(request.body);
  if (error) return void response.status(400).json({ error: error.issues });
  const { customer } = response.locals;
  const answer = await once(customer, request, order, () => createOrder(customer, order));
  response.status(answer.status).type("json").send(answer.body);
});
app.get("/stored", async (_request, response) => void response.json(await orders.count()));

app.listen(Number(process.argv[2]), "127.0.0.1", (error) => {
  if (error) throw error;
  console.log("Ready");
});
