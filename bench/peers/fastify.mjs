// The same work on Fastify. Where it keeps its rows, keys and log is up to the harness.
import { text } from "node:stream/consumers";
import rateLimit from "@fastify/rate-limit";
import replyFrom from "@fastify/reply-from";
import Fastify from "fastify";
import { pino } from "pino";
import { CALLS_PER_MINUTE, orderSchema } from "../work.mjs";
import { authenticate, createOrder, once, orders } from "./common.mjs";

/** @typedef {import("fastify").FastifyRequest} Request */
/** @typedef {import("fastify").FastifyReply} Reply */
/** @typedef {import("./common.mjs").Answer} Answer */

const { LOG_FILE, UPSTREAM_URL } = process.env;
const app = Fastify();

/** @param {Request} request */
const customerOf = (request) => /** @type {string} */ (request.getDecorator("customer"));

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

/** @param {(order: object, request: Request, reply: Reply) => Promise<Answer>} work */
function keyed(work) {
  return async (/** @type {Request} */ request, /** @type {Reply} */ reply) => {
    const { data: order, error } = orderSchema.safeParse(request.body);
    if (error) return reply.code(400).send({ error: error.issues });
    const answer = await once(customerOf(request), request, order, () => work(order, request, reply));
    return reply.code(answer.status).type("application/json").send(answer.body);
  };
}

app.post(
  "/v1/orders",
  keyed((order, request) => createOrder(customerOf(request), order)),
);
app.get("/stored", () => orders.count());

if (UPSTREAM_URL) {
  await app.register(replyFrom, { base: UPSTREAM_URL, disableRequestLogging: true });
  app.get("/v1/forwarded", (_request, reply) => reply.from());
  app.post(
    "/v1/forwarded",
    keyed((_order, _request, reply) => forward(reply)),
  );
}

/**
 * Buffers the upstream's answer, which must be stored before it is sent.
 * @param {Reply} reply
 * @returns {Promise<Answer>}
 */
function forward(reply) {
  return new Promise((resolve, reject) => {
    reply.from(undefined, {
      onResponse: (_request, { statusCode: status }, { stream }) =>
        text(stream).then((body) => resolve({ status, body }), reject),
      onError: (_reply, { error }) => reject(error),
    });
  });
}

await app.listen({ host: "127.0.0.1", port: Number(process.argv[2]) });
console.log("Ready");
