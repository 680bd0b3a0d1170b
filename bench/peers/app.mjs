// What the peers on Fastify share: it authenticates, counts, validates and logs each call.
import rateLimit from "@fastify/rate-limit";
import Fastify from "fastify";
import { pino } from "pino";
import { CALLS_PER_MINUTE, orderSchema } from "../work.mjs";
import { authenticate, orders } from "./orders.mjs";

/** @typedef {import("fastify").FastifyRequest} Request */
/** @typedef {import("fastify").FastifyReply} Reply */
/** @typedef {(order: object, request: Request, reply: Reply) => Promise<import("./orders.mjs").Answer>} Work */

const { LOG_FILE } = process.env;
export const app = Fastify();

/** @param {Request} request */
export const customerOf = (request) => /** @type {string} */ (request.getDecorator("customer"));

app.decorateRequest("customer", "");
app.addHook("onRequest", (request, reply, done) => {
  const customer = authenticate(request.headers.authorization);
  if (!customer) return void reply.code(401).send({ error: "unauthorized" });
  request.setDecorator("customer", customer);
  done();
});
await app.register(rateLimit, { max: CALLS_PER_MINUTE, timeWindow: 60_000, keyGenerator: customerOf });

// One buffered line a call, which is cheaper than the two that Fastify's own request log writes.
if (LOG_FILE) {
  const log = pino(pino.destination({ dest: LOG_FILE, sync: false, minLength: 4096 }));
  app.addHook("onResponse", (request, reply, done) => {
    const { id, method, url } = request;
    log.info({ id, method, url, customer: customerOf(request), status: reply.statusCode, ms: reply.elapsedTime });
    done();
  });
}

app.get("/stored", () => orders.count());

/** @param {Work} work */
export function validated(work) {
  return async (/** @type {Request} */ request, /** @type {Reply} */ reply) => {
    const { data: order, error } = orderSchema.safeParse(request.body);
    if (error) return reply.code(400).send({ error: error.issues });
    const answer = await work(order, request, reply);
    return reply.code(answer.status).type("application/json").send(answer.body);
  };
}

export async function listen() {
  await app.listen({ host: "127.0.0.1", port: Number(process.argv[2]) });
  console.log("Ready");
}
