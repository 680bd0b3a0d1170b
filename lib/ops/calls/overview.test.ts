import { describe, expect, test, vi } from "vitest";
import { connect } from "../../../db/connection.ts";
import { DATABASES, startGate } from "../../testing/gate.ts";
import { startBackend } from "../../testing/http.ts";

const shop = {
  plans: { free: { grant: 100, pools: { standard: { limit: 1 }, write: { limit: 100 } } } },
  routes: {
    "GET /orders": { handler: () => ({ body: [] }) },
    "POST /orders": { price: 7, handler: ({ body }) => ({ status: body.status ?? 201, body: {} }) },
    "POST /stalls": { timeout: "10ms", handler: () => new Promise(() => {}) },
    "POST /reports": { job: { type: "report", backoff: [] }, handler: ({ fail }) => fail(500, "broken", "Broken") },
  },
};

describe.each(DATABASES)("on %s", (database) => {
  test("traffic is counted by outcome and minute, and only a replayed success avoids a charge", async () => {
    const { ops, customer, clock } = await startGate(shop, { database });
    const { call } = await customer();
    for (const _ of [1, 2, 3]) await call("POST /orders", { key: "a", body: {} });
    clock.advance("1m");
    await call("POST /orders", { key: "a", body: { other: true } });
    for (const _ of [1, 2]) await call("POST /orders", { key: "b", body: { status: 500 } });

    const { json } = await ops("GET /traffic");
    expect(json).toMatchObject({
      calls: 6,
      outcomes: { executed: 2, replayed: 3, conflict: 1, error: 0 },
      charges_avoided: [{ api: "shop", amount: 14 }],
      routes: [{ route: "POST /orders", calls: 6 }],
      step_seconds: 60,
    });
    expect(json.points.map(({ calls }) => calls)).toEqual([...Array(13).fill(0), 3, 3]);
    expect((await ops("GET /traffic?api=other")).json).toMatchObject({ calls: 0, latency_ms: { p95: null } });
    expect((await ops("GET /traffic?until=2027-01-15T12:01Z")).json.calls).toBe(3);

    clock.advance("20d");
    const always = (await ops("GET /traffic?since=1900-01-01")).json;
    expect(always).toMatchObject({ step_seconds: 6 * 3600, points: { length: 81, 0: { calls: 6 } } });
  });

  test("a long chart reads no minute that a whole hour or day has summed", async () => {
    const { ops, customer, clock, runtime } = await startGate(shop, { database });
    const { call } = await customer();
    const since = new Date(clock.now()).toISOString();
    for (const wait of ["90m", "3d", "20d"]) {
      clock.advance(wait);
      await call("POST /orders", { body: {} });
    }
    clock.advance("2h");
    await runtime.log.flush();
    const connection = await connect(runtime.location, "write");
    await connection.begin();
    await connection.execute("update traffic set calls = 1000", []);
    await connection.commit();
    await connection.close();
    expect((await ops(`GET /traffic?since=${since}`)).json).toMatchObject({ calls: 3, routes: [{ calls: 3 }] });
  });

  test("percentiles come from the histogram of executed calls", async () => {
    const { ops, runtime, clock } = await startGate(shop, { database });
    const row = {
      minute: clock.now(),
      node: "a",
      api: "shop",
      route: "",
      status: 200,
      durationMs: 0,
      price: 0,
      unlogged: 0,
    };
    const traffic = [
      { ...row, outcome: "executed", latencyBoundMs: 10, calls: 90 },
      { ...row, outcome: "executed", latencyBoundMs: 1000, calls: 10 },
      { ...row, outcome: "replayed", latencyBoundMs: 1, calls: 1000 },
    ];
    await runtime.store.write.appendLog({
      requests: [],
      amended: [],
      traffic,
      usage: [],
      replays: [],
      usedApiKeys: [],
      now: 0,
    });
    expect((await ops("GET /traffic")).json.latency_ms).toEqual({ p50: 7.8, p95: 750, p99: 950 });
  });

  test("held keys, failed jobs and limited customers need attention", async () => {
    const { ops, customer, clock, tick, idle } = await startGate(shop, { database });
    const attention = async (query = "") => (await ops(`GET /attention${query}`)).json;
    await customer({ trial: true });
    expect((await attention()).first_steps).toEqual({ request: false, customer: false, api_key: false });

    const { call } = await customer();
    await call("POST /stalls", { key: "a" });
    await call("POST /reports");
    for (const _ of [1, 2, 3]) await call("GET /orders");
    await tick();
    await idle();
    await vi.waitFor(async () =>
      expect(await attention()).toMatchObject({ held_keys: 1, failed_jobs: 1, limited_customers: 1 }),
    );
    expect((await attention()).first_steps).toEqual({ request: true, customer: true, api_key: true });
    expect(await attention("?api=other")).toMatchObject({ held_keys: 0, failed_jobs: 0, limited_customers: 0 });

    clock.advance("10m");
    expect(await attention()).toMatchObject({ held_keys: 1, limited_customers: 0 });
  });

  test("a webhook is failing while it has attempts left, and has failed after them", async () => {
    const receiver = await startBackend((_, response) => response.writeHead(500).end());
    const webhooks = { backoff: ["1m"], allowHosts: ["127.0.0.1"] };
    const { ops, customer, clock, tick } = await startGate(
      { apis: [{ name: "shop", ...shop }], webhooks },
      { database },
    );
    const { id, call } = await customer();
    await ops(`POST /customers/${id}/webhooks`, { body: { url: receiver.url, events: ["job.failed"] } });
    await call("POST /reports");
    const reaches = (counts) =>
      vi.waitFor(async () => {
        await tick();
        expect((await ops("GET /attention")).json).toMatchObject(counts);
      }, 10_000);
    await reaches({ retrying_deliveries: 1, failed_deliveries: 0 });
    clock.advance("2m");
    await reaches({ retrying_deliveries: 0, failed_deliveries: 1 });
  });
});
