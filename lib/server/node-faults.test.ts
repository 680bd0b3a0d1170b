import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { createDatabase, startRedis } from "../../e2e/support/services.ts";
import { HOLD_MS, SteadyClock } from "../base/clock.ts";
import { DAY } from "../base/util/time.ts";
import { RecentCalls } from "../runtime/recent-calls.ts";
import { startGate } from "../testing/gate.ts";
import { SHOP, sql, startNode } from "../testing/hosted.ts";
import { tally, times } from "../testing/http.ts";
import { fakeMachine } from "../testing/machine.ts";

const health = async (gate) => (await gate.call("GET /api/ops/health")).json;

test("a clock that is 400 days ahead for a while expires nothing but credentials, and needs attention", async () => {
  const machine = fakeMachine();
  const handler = () => ({ status: 201, body: {} });
  const routes = {
    "POST /orders": { price: 1, quota: { orders: 1 }, handler },
    "POST /reports": { job: { type: "report", backoff: [] }, handler },
  };
  const plans = { default: { grant: 10, quotas: { orders: { limit: 3, per: "month" } } } };
  const gate = await startGate({ routes, plans }, { clock: new SteadyClock(machine) });
  const { call, row } = await gate.customer();
  const order = (key) => call("POST /orders", { key });
  await order("K");
  const job = (await call("POST /reports")).json;
  await gate.tick();
  await gate.idle();
  const token = await gate.ops("POST /tokens", {
    body: { name: "t", role: "admin", expires_at: "2027-02-01T00:00:00Z" },
  });
  const withToken = () => gate.ops("GET /customers", { headers: { authorization: `Bearer ${token.json.secret}` } });
  expect((await withToken()).status).toBe(200);

  machine.jump(400 * DAY);
  await gate.tick();
  expect((await order("K")).headers["idempotent-replayed"]).toBe("true");
  expect((await order("during")).status).toBe(201);
  expect((await call(`GET ${job.poll_url}`)).json.status).toBe("completed");
  expect((await withToken()).status).toBe(401);

  machine.pass(3000);
  machine.jump(-400 * DAY);
  await gate.tick();
  expect([(await order("third")).status, (await order("fourth")).json.code]).toEqual([201, "quota_exceeded"]);
  expect(await row()).toMatchObject({ balance: 7 });
  const { items } = (await gate.ops("GET /attention")).json;
  expect(items).toMatchObject([{ type: "clock.jumped", detail: "This node's clock went 400d ahead." }]);
  expect(gate.logs.filter(({ msg }) => msg.startsWith("The clock jumped"))).toHaveLength(1);

  machine.jump(400 * DAY);
  await gate.tick();
  machine.pass(HOLD_MS);
  expect((await order("K")).headers).not.toHaveProperty("idempotent-replayed");
});

const frozen = () => Object.freeze(new Error("frozen solid"));
const raise = (error) => {
  throw error;
};

test.each([
  ["throws a frozen Error", () => raise(frozen()), "frozen solid"],
  ["rejects with one", () => Promise.reject(frozen()), "frozen solid"],
  [
    "throws an Error that holds one",
    () => raise(Object.assign(new Error("outer"), { inner: frozen() })),
    "frozen solid",
  ],
  [
    "throws an Error whose getter throws",
    () => raise(Object.defineProperty(new Error("odd"), "x", { enumerable: true, get: raise })),
    "odd",
  ],
])("a handler that %s gives a 500, and the log has the error", async (_, handler, logged) => {
  const gate = await startGate({ routes: { "POST /x": { price: 1, handler } } });
  const { call, row } = await gate.customer({ balance: 1 });
  expect((await call("POST /x", { key: "K" })).status).toBe(500);
  expect(JSON.stringify(gate.logs)).toContain(logged);
  expect(await row()).toMatchObject({ balance: 1, reserved: 0 });
});

test("health fails while one table refuses most calls, though the store answers", async () => {
  const databaseUrl = await createDatabase();
  const gate = await startNode({ databaseUrl });
  const { call } = await gate.customer({ balance: 100 });
  const orders = async (name) => tally(await times(10, (i) => call("POST /orders", { key: name + i })));
  await sql(databaseUrl, "alter table operations rename to gone");
  expect(await orders("a")).toEqual({ 503: 10 });
  expect(await health(gate)).toMatchObject({ ok: false, reason: "Most calls are failing, because of the store." });
  await sql(databaseUrl, "alter table gone rename to operations");
  expect(await orders("b")).toEqual({ 201: 10 });
  expect((await health(gate)).ok).toBe(true);
});

test.each([
  ["refuse", 503, false],
  ["local", 201, true],
])("without Redis, where the contract says %s, calls get %d and health agrees", async (whenDown, status, ok) => {
  const redis = await startRedis();
  onTestFinished(redis.discard);
  const gate = await startNode(
    { redisUrl: redis.url },
    { ...SHOP, contract: { extends: "standard", limits: { whenDown } } },
  );
  const { call } = await gate.customer({ balance: 100 });
  await redis.stop();
  expect(tally(await times(10, () => call("POST /orders")))).toEqual({ [status]: 10 });
  expect(await health(gate)).toMatchObject({ ok, counters: "fallback" });
});

test("whatever came before, a node is unhealthy after a run of mostly failed calls, and healthy after the opposite", () => {
  const property = fc.property(fc.array(fc.boolean()), fc.boolean(), fc.nat(3), (before, failing, odd) => {
    const calls = new RecentCalls();
    const latest = Array.from({ length: 20 }, (_, i) => (i % 4 === odd ? !failing : failing));
    for (const failed of [...before, ...latest]) {
      if (failed) calls.fail("store");
      calls.count();
    }
    expect(calls.fault !== null).toBe(failing);
  });
  fc.assert(property, { seed: 503 });
});
