import { startLossyProxy } from "../../../e2e/support/lossy-proxy.ts";
import { createClient } from "../index.ts";

export const QUICK = { baseDelayMs: 1, maxDelayMs: 5 };

/** The error that a promise rejects with. */
export const failureOf = (promise) =>
  promise.then(
    (value) => Promise.reject(new Error(`Expected a failure, but got ${JSON.stringify(value)}`)),
    (error) => error,
  );

/** True the first time that it sees each idempotency key of these methods. */
export function firstOfEach(...methods) {
  const seen = new Set();
  return ({ method, headers }) => {
    const key = headers["idempotency-key"];
    return methods.includes(method) && !seen.has(key) && Boolean(seen.add(key));
  };
}

/** A new customer of a gate, with a client that reaches it over a real socket and loses what it is told to. */
export async function connect(gate, { customer: given = {}, drop = () => false, dropRequest, ...options } = {}) {
  const customer = await gate.customer(given);
  const api = gate.runtime.config.apis.find(({ name }) => name === given.api) ?? gate.runtime.config.apis[0];
  const proxy = await startLossyProxy(gate.fetch, drop, dropRequest);
  const client = createClient({
    baseUrl: proxy.url + api.mount,
    apiKey: customer.secret,
    credential: api.contract.credentials[0],
    retry: QUICK,
    ...options,
  });
  return { client, customer, passages: proxy.passages };
}
