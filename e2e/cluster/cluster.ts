import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { expect, vi } from "vitest";
import { isProbe, sendJson } from "../../lib/testing/http.ts";
import { launchServer } from "../support/server.ts";
import { createDatabase, redisUrl } from "../support/services.ts";
import { configOf } from "../support/test-server.ts";

/** For the tests that wait for a lease to lapse. */
export const LEASE_MS = 2000;

/** The source of the config that the nodes share. `strict` refuses calls while Redis is down. */
function clusterConfig(upstream, leaseMs) {
  const plans = {
    default: { pools: { standard: { limit: 100_000 } } },
    fifty: { pools: { standard: { limit: 50, window: "1h" } } },
    edited: { pools: { standard: { limit: 1000 } } },
  };
  const routes = {
    "GET /ping": {},
    "POST /orders": { price: 1 },
    "POST /searches": { price: 1, retrySafe: true },
    "POST /reports": { price: 1, retrySafe: true, job: { type: "report", backoff: ["50ms"] } },
    "POST /payouts": { price: 1, job: { type: "payout", backoff: [] } },
  };
  const contract = { extends: "standard", lease: `${leaseMs}ms` };
  const strict = { ...contract, limits: { whenDown: "refuse" } };
  const apis = [
    { name: "default", mount: "/", upstream, plans, routes, contract },
    { name: "strict", mount: "/strict", upstream, plans, routes, contract: strict },
  ];
  return configOf({}, { apis, jobs: { concurrency: 4 } });
}

/** A new database and a Redis prefix of its own, on the shared servers unless others are named. */
export const clusterEnv = async ({ postgres, redis = redisUrl() } = {}) => ({
  DATABASE_URL: await createDatabase(postgres),
  REDIS_URL: redis,
  ONCEGATE_REDIS_PREFIX: `${randomUUID()}:`,
});

/** Starts a node for each set of options, all at once, and returns when each counts in Redis. */
export async function launchNodes(upstream, options, leaseMs = 30_000) {
  const config = clusterConfig(upstream, leaseMs);
  const launched = await Promise.allSettled(options.map((each) => launchServer({ config, ...each })));
  const nodes = launched.flatMap(({ value }) => value ?? []);
  const failure = launched.find(({ reason }) => reason);
  if (failure) await closeNodes(nodes).then(() => Promise.reject(failure.reason));
  await untilHealthy(nodes);
  return nodes;
}

export const closeNodes = (nodes = []) => Promise.all(nodes.map((node) => node.close()));
export const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 25 });
export const healthOf = async (node) => (await node.call("GET /api/ops/health")).json;

export async function untilHealthy(nodes) {
  for (const node of nodes) {
    await eventually(async () => expect(await healthOf(node)).toMatchObject({ ok: true, counters: "redis" }));
  }
}

/** A customer who can call either node, with the runs that the backend has seen of its calls. */
export async function customerOf(nodes, backend, options) {
  const customer = await nodes[0].customer(options);
  return {
    ...customer,
    on: nodes.map((node) => node.as(customer.secret)),
    runs: () => backend.runs.filter(({ headers }) => headers["oncegate-customer"] === customer.id),
  };
}

/** The nodes' backend. A request to `?hold` is answered only when the test calls what `nextHeld` gives it. */
export async function launchBackend() {
  const runs = [];
  const held = [];
  const server = createServer((request, response) => {
    if (isProbe(request)) return response.end();
    const run = runs.push({ url: request.url, headers: request.headers });
    const answer = () => sendJson(response, 201, { run });
    if (request.url.endsWith("?hold")) held.push(answer);
    else answer();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    runs,
    nextHeld: () => vi.waitUntil(() => held.shift(), { timeout: 20_000, interval: 5 }),
    close: () => server.close().closeAllConnections(),
  };
}

/** How many answers had each status. */
export function tally(answers) {
  const counts = {};
  for (const { status } of answers) counts[status] = (counts[status] ?? 0) + 1;
  return counts;
}

export async function timed(promise) {
  const began = performance.now();
  return { ...(await promise), ms: performance.now() - began };
}
