import { expect, test, vi } from "vitest";
import { resolveConfig } from "../../base/config/resolve.ts";
import { replaceConfig } from "../../server/reload/replace.ts";
import { startGate } from "../../testing/gate.ts";
import { sendJson, startBackend, tally, times } from "../../testing/http.ts";

/** A backend whose calls get `status`, and whose probes get `probeStatus`: or null for silence, or "cut". */
async function startTarget() {
  const target = { status: 201, probeStatus: 200, probes: [] };
  const backend = await startBackend(
    (_, response) => sendJson(response, target.status, {}, { location: `${backend.url}/base/orders/1` }),
    ({ method, url, headers }, response) => {
      target.probes.push({ method, url, headers });
      if (target.probeStatus === "cut") response.destroy();
      else if (target.probeStatus) response.writeHead(target.probeStatus).end();
    },
  );
  return Object.assign(target, backend);
}

async function start(count, upstream = {}) {
  const targets = await times(count, startTarget);
  const urls = targets.map(({ url }) => `${url}/base`);
  const gate = await startGate({ upstream: { urls, ...upstream }, routes: { "POST /orders": { price: 1 } } });
  const { call, row } = await gate.customer({ balance: 1000 });
  const own = gate.runtime.config.apis[0].backend.targets;
  const states = () => own.map(({ standing }) => standing.state);
  let keys = 0;
  const order = (key = `k${keys++}`) => call("POST /orders", { key, headers: { "x-mine": "yes" } });
  const until = (check) => vi.waitUntil(async () => check(await gate.tick()), { timeout: 10_000, interval: 5 });
  await until(() => own.every(({ probe }) => probe.asked));
  await gate.tick();
  return {
    gate,
    targets,
    row,
    states,
    order,
    until,
    orders: async (calls) => tally(await times(calls, () => order())),
    items: async () =>
      (await gate.runtime.store.read.readAttention()).items.filter(({ type }) => type.startsWith("upstream.")),
  };
}

test("calls are spread over the targets, and none of their addresses leaks", async () => {
  const { targets, order } = await start(3);
  const answers = await times(9, () => order());
  expect(targets.map(({ runs }) => runs.length)).toEqual([3, 3, 3]);
  expect(new Set(answers.map(({ headers }) => headers.location))).toEqual(new Set(["http://gate.test/orders/1"]));
});

test("a call that was certainly not sent goes to the next target, and with none up it is retriable", async () => {
  const { gate, targets, states, order, orders, until, items, row } = await start(2);
  await targets[0].stop();
  await vi.waitUntil(async () => (await order()).status === 201 && states()[0] === "down", 10_000);
  expect(await orders(6)).toEqual({ 201: 6 });
  await gate.tick();
  expect(await items()).toMatchObject([{ type: "upstream.down", api: "shop", subject: `${targets[0].url}/base` }]);

  await targets[1].stop();
  await vi.waitUntil(async () => (await order()).status !== 201 && states()[1] === "down", 10_000);
  expect((await order("K")).json).toMatchObject({ code: "upstream_unavailable", retriable: true });

  await Promise.all(targets.map((target) => target.start()));
  await until(async () => (await items()).length === 0 && states().every((state) => state === "up"));
  expect((await order("K")).status).toBe(201);
  await gate.tick();
  const history = await gate.runtime.store.lookup.changesOfTarget({ api: "shop", url: `${targets[0].url}/base` });
  expect(history.map(({ state }) => state)).toEqual(["up", "down", "up"]);
  expect(history[1].reason).toContain("ECONNREFUSED");
  expect((await row()).balance).toBe(1000 - targets[0].runs.length - targets[1].runs.length);
});

test("a call that may have been sent goes nowhere else", async () => {
  const cutting = await startBackend((_, response) => response.destroy());
  const other = await startBackend();
  const gate = await startGate({ upstream: { urls: [cutting.url, other.url] } });
  expect((await (await gate.customer()).call("POST /orders", { key: "K" })).json.code).toBe("upstream_failed");
  expect([cutting.runs.length, other.runs.length]).toEqual([1, 0]);
});

test("a target gets no calls while it fails its health, which is asked with the config's headers", async () => {
  const { targets, states, orders, until } = await start(2, { health: "/healthz", headers: { "x-secret": "s" } });
  expect(targets[0].probes[0]).toMatchObject({ method: "GET", url: "/base/healthz", headers: { "x-secret": "s" } });
  for (const probeStatus of [503, 404, "cut"]) {
    targets[0].probeStatus = probeStatus;
    await until(() => states()[0] === "down");
    expect(await orders(4)).toEqual({ 201: 4 });
    targets[0].probeStatus = 200;
    await until(() => states()[0] === "up");
  }
  expect(targets.map(({ runs }) => runs.length)).toEqual([0, 12]);
});

test("the default probe is sent at the start and after an uncertain ending, with nothing of the caller's", async () => {
  const { gate, targets, states, order, orders } = await start(1);
  const [target] = targets;
  await orders(3);
  for (let i = 0; i < 12; i++) await gate.tick();
  expect(target.probes).toHaveLength(1);

  Object.assign(target, { status: 502, probeStatus: 502 });
  await order();
  await vi.waitUntil(() => states()[0] === "down", 10_000);
  expect(target.probes[1]).toMatchObject({ method: "OPTIONS", url: "/base/" });
  expect(Object.keys(target.probes[1].headers).sort()).toEqual(["connection", "host", "user-agent"]);
  expect((await order()).json.code).toBe("upstream_unavailable");
  expect(target.runs).toHaveLength(4);
});

test.each([200, 404, 500, 501, "cut", null])(
  "no caller can mark a target down whose probe gets %s",
  async (probeStatus) => {
    const { targets, order, orders } = await start(1);
    const [target] = targets;
    Object.assign(target, { status: 502, probeStatus });
    for (let i = 0; i < 10; i++) await order();
    await vi.waitUntil(() => target.probes.length > 1, 10_000);
    target.status = 201;
    expect(await orders(5)).toEqual({ 201: 5 });
    expect(target.runs).toHaveLength(15);
  },
);

test("a target that has only ever answered the probe with 503 is up, and is asked again now and then", async () => {
  const target = Object.assign(await startTarget(), { probeStatus: 503 });
  const gate = await startGate({ upstream: target.url });
  const { call } = await gate.customer();
  const [own] = gate.runtime.config.apis[0].backend.targets;
  await vi.waitUntil(async () => (await gate.tick()) ?? target.probes.length >= 3, { timeout: 10_000, interval: 5 });
  expect(own.standing.state).toBe("up");
  expect((await call("POST /orders")).status).toBe(201);
});

test("a busy backend that turns to answering 500 is on the list within 30 seconds, and leaves it when it mends", async () => {
  const { gate, targets, orders, items } = await start(1);
  /** Each tick is a second of probing. */
  async function seconds(count) {
    for (let i = 0; i < count; i++) await orders(1).then(gate.tick);
  }
  await seconds(45);
  targets[0].status = 500;
  await seconds(30);
  expect(await items()).toMatchObject([{ type: "upstream.failing", detail: expect.stringContaining("got a 5xx") }]);
  targets[0].status = 201;
  await seconds(45);
  expect(await items()).toEqual([]);
});

test.each([
  [{}, "Give either url or urls"],
  [{ url: "http://127.0.0.1:1", urls: ["http://127.0.0.1:2"] }, "Give either url or urls"],
  [{ urls: ["http://127.0.0.1:1", "http://127.0.0.1:1/"] }, "Give each URL once"],
  [{ url: "http://127.0.0.1:1", health: "healthz" }, "Must be a path"],
])("the upstream %j is refused", async (upstream, message) => {
  await expect(startGate({ upstream })).rejects.toThrow(message);
});

test("a reload probes each target, and one that it keeps stays down under changed options", async () => {
  const { gate, targets, order } = await start(1);
  const [target] = targets;
  const reload = (headers) => {
    const upstream = { urls: [`${target.url}/base`], headers };
    return replaceConfig(gate.runtime, resolveConfig({ apis: [{ name: "shop", mount: "/", upstream }] }));
  };
  const state = () => gate.runtime.config.apis[0].backend.targets[0].standing.state;
  target.probeStatus = 502;
  await reload({});
  await vi.waitUntil(() => state() === "down", 10_000);

  await reload({ "x-secret": "new" });
  await vi.waitUntil(() => target.probes.at(-1).headers["x-secret"], 10_000);
  expect((await order()).json.code).toBe("upstream_unavailable");
  expect(target.runs).toEqual([]);
});
