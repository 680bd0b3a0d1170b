import { randomUUID } from "node:crypto";
import { vi } from "vitest";
import { startGate } from "../../lib/testing/gate.ts";
import { caller, startBackend } from "../../lib/testing/http.ts";
import { freePort } from "../support/services.ts";

export const REQUEST_ID = /^req_\w+$/;

/** One API on a fake clock, with a customer. `post` sends a new idempotency key unless it is given one. */
export async function host(api, { plan, balance, webhooks, ...options } = {}) {
  const gate = await startGate({ apis: [api], webhooks }, options);
  const base = `http://gate.test${gate.runtime.config.apis[0].mount}`;

  async function signUp(given) {
    const customer = await gate.customer({ plan, balance, ...given });
    return {
      ...customer,
      post: (path, body, key = randomUUID()) => customer.call(`POST ${path}`, { body, key }),
      balance: async () => (await customer.row()).balance,
      /** The job document that a 202 points to. */
      poll: async (accepted) => (await gate.call(`GET ${accepted.json.poll_url}`, { headers: customer.headers })).json,
      /** Calls as the same customer, with another API key. */
      async secondApiKey() {
        const { secret } = (await gate.ops(`POST /customers/${customer.id}/api-keys`, { body: {} })).json;
        return caller(gate.fetch, base, { authorization: `Bearer ${secret}`, "x-api-key": secret });
      },
    };
  }

  /** Runs the jobs that are due to their end. A pass starts one job of each customer's. */
  async function runJobs(passes = 3) {
    for (let pass = 0; pass < passes; pass++) {
      await gate.tick();
      await gate.idle();
    }
  }

  return { gate, clock: gate.clock, signUp, runJobs, anonymous: caller(gate.fetch, base), ...(await signUp()) };
}

/** A contract in front of a real backend, with one priced route, and `/v1/other` beside it. */
export async function inFrontOfBackend(contract, respond, { route, ...options } = {}) {
  const backend = await startBackend(respond);
  const api = {
    name: "shop",
    mount: "/",
    contract,
    upstream: backend.url,
    plans: { default: { grant: 10, pools: { standard: { limit: 20 } } } },
    routes: { "POST /v1/orders": { price: 1, ...route }, "ALL /*": {} },
  };
  return { backend, ...(await host(api, options)) };
}

/** The same API, with a route whose handler starts with `before`: to make it slow, or fail. */
export function disturbed(api, name, before) {
  const route = api.routes[name];
  const handler = async (ctx) => {
    await before(ctx);
    return route.handler(ctx);
  };
  return { ...api, routes: { ...api.routes, [name]: { ...route, handler } } };
}

/** Holds up whoever calls `wait`, until `open`. */
export function barrier() {
  let open;
  let waiting = 0;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  function wait() {
    waiting++;
    return opened;
  }
  return { wait, open, reached: () => vi.waitUntil(() => waiting > 0, { timeout: 10_000, interval: 5 }) };
}

/** The options for a gateway whose Redis does not answer. */
export const redisDown = async () => ({ redisUrl: `redis://127.0.0.1:${await freePort()}` });

export const times = (count, send) => Promise.all(Array.from({ length: count }, (_, i) => send(i)));
export const limitHeaderNames = ({ headers }) =>
  Object.keys(headers)
    .filter((name) => name.includes("ratelimit"))
    .sort();
export const unixSeconds = (clock) => Math.floor(clock.now() / 1000);
