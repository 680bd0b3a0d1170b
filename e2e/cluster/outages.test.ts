import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { startPostgres, startRedis } from "../support/services.ts";
import {
  closeNodes,
  clusterEnv,
  customerOf,
  eventually,
  healthOf,
  LEASE_MS,
  launchBackend,
  launchNodes,
  tally,
  timed,
  untilHealthy,
} from "./cluster.ts";

let backend;
let postgres;
let redis;
let nodes;

beforeAll(async () => {
  [backend, postgres, redis] = await Promise.all([
    launchBackend(),
    startPostgres({ settings: { fsync: "off" } }),
    startRedis(),
  ]);
  const env = await clusterEnv({ postgres: postgres.url, redis: redis.url });
  nodes = await launchNodes(backend.url, [{ env }, { env }], LEASE_MS);
});
afterAll(async () => {
  await closeNodes(nodes);
  await Promise.all([backend.close(), postgres.discard(), redis.discard()]);
});
beforeEach(async () => {
  for (const service of [postgres, redis]) await service.start().then(service.resume);
  await untilHealthy(nodes);
});

const OUTAGES = [
  ["stopped", "stop", "start"],
  ["paused", "pause", "resume"],
];
const times = (count, send) => Promise.all(Array.from({ length: count }, send));

describe("Redis", () => {
  test.each(OUTAGES)(
    "%s: calls are counted per node or refused, by contract, until it is back",
    async (_, fail, heal) => {
      const lenient = await customerOf(nodes, backend, { plan: "fifty" });
      const strict = await customerOf(nodes, backend, { api: "strict", plan: "fifty" });
      await redis[fail]();

      // The 200 ms that Redis is given, and what a busy machine adds. The limiter's own tests hold it to 250.
      const first = await timed(lenient.on[0]("GET /ping"));
      const refused = await timed(strict.on[1]("GET /strict/ping"));
      expect([first.status, refused.status, refused.json.code]).toEqual([201, 503, "unavailable"]);
      expect(Math.max(first.ms, refused.ms)).toBeLessThan(1000);
      expect(tally(await times(59, () => lenient.on[0]("GET /ping")))).toEqual({ 201: 49, 429: 10 });
      expect(strict.runs()).toHaveLength(0);
      for (const node of nodes) expect(await healthOf(node)).toMatchObject({ ok: true, counters: "fallback" });

      await redis[heal]();
      await untilHealthy(nodes);
      // One allowance for both nodes again, of which the refused call has used nothing.
      expect(tally(await times(60, (_, i) => strict.on[i % 2]("GET /strict/ping")))).toEqual({ 201: 50, 429: 10 });
    },
  );
});

describe("PostgreSQL", () => {
  let customer;
  beforeEach(async () => {
    customer = await customerOf(nodes, backend, { credits: 10 });
  });

  test.each(OUTAGES)("%s while idle: a quick 503 and no new work, until it is back", async (_, fail, heal) => {
    expect((await customer.on[0]("POST /orders", { key: "before" })).status).toBe(201);
    await postgres[fail]();

    for (const [i, node] of nodes.entries()) {
      // Silence takes some seconds to tell from slowness. After that, nobody waits.
      const first = await timed(customer.on[i]("POST /orders", { key: "during" }));
      expect(first).toMatchObject({ status: 503, json: { code: "unavailable", retriable: true } });
      expect(first.ms).toBeLessThan(8000);
      expect((await node.call("GET /api/ops/health")).status).toBe(503);
      for (const { status, ms } of await times(20, () => timed(customer.on[i]("GET /ping")))) {
        expect(status).toBe(503);
        expect(ms).toBeLessThan(1000);
      }
    }
    expect(customer.runs()).toHaveLength(1);

    await postgres[heal]();
    await untilHealthy(nodes);
    expect((await customer.on[1]("POST /orders", { key: "before" })).headers["idempotent-replayed"]).toBe("true");
    expect((await customer.on[1]("POST /orders", { key: "during" })).status).toBe(201);
    expect(await customer.account()).toMatchObject({ balance: 8, reserved: 0 });
  });

  /** Stops it for longer than a lease. */
  async function outage(meanwhile) {
    await postgres.stop();
    await Promise.all([meanwhile(), sleep(LEASE_MS)]);
    await postgres.start();
  }

  test("stopped mid-call: the answers are kept, and retries that are there the moment it is back get them", async () => {
    const keys = ["orders", "searches"].flatMap((route) => [1, 2, 3].map((n) => `${route}${n}`));
    const send = (call, key) => call(`POST /${key.slice(0, -1)}?hold`, { key });
    const calls = keys.map((key) => send(customer.on[0], key));
    const answers = await times(keys.length, backend.nextHeld);

    let retries;
    await outage(async () => {
      for (const answer of answers) answer();
      expect(tally(await Promise.all(calls))).toEqual({ 503: keys.length });
      retries = keys.map(async (key, i) => {
        for (const deadline = performance.now() + 20_000; performance.now() < deadline; ) {
          const retry = await send(customer.on[i % 2], key);
          if (!retry.json.retriable) return retry;
        }
      });
    });

    expect(tally(await Promise.all(retries))).toEqual({ 201: keys.length });
    expect(customer.runs()).toHaveLength(keys.length);
    expect(await customer.account()).toMatchObject({ balance: 4, reserved: 0 });
  });

  test("stopped mid-job: one job ends meanwhile and one after, each in its one attempt", async () => {
    const jobs = await times(2, (_, i) => customer.on[i]("POST /payouts?hold", { key: `k${i}` }));
    const [meanwhile, after] = await times(2, backend.nextHeld);

    await outage(meanwhile);
    await untilHealthy(nodes);
    // Time enough for a sweeper to take the second job for dead.
    await sleep(LEASE_MS);
    after();

    await eventually(async () => expect(await customer.account()).toMatchObject({ balance: 8, reserved: 0 }));
    for (const { json } of jobs) {
      expect((await customer.call(`GET ${json.poll_url}`)).json).toMatchObject({ status: "completed", attempts: 1 });
    }
    expect(customer.runs()).toHaveLength(2);
  });
});
