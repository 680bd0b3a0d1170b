// The same work on Fastify. Where it keeps its rows, keys and log is up to the harness.
import { text } from "node:stream/consumers";
import replyFrom from "@fastify/reply-from";
import { app, customerOf, listen, validated } from "./app.mjs";
import { once } from "./once.mjs";
import { createOrder } from "./orders.mjs";

/** @typedef {import("fastify").FastifyReply} Reply */
/** @typedef {import("./orders.mjs").Answer} Answer */

const { UPSTREAM_URL } = process.env;

/** @param {import("./app.mjs").Work} work */
const keyed = (work) =>
  validated((order, request, reply) => once(customerOf(request), request, order, () => work(order, request, reply)));

app.post(
  "/v1/orders",
  keyed((order, request) => createOrder(customerOf(request), order)),
);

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

await listen();
