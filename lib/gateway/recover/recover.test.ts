import { describe, expect, test, vi } from "vitest";
import { DATABASES, startGate } from "../../testing/gate.ts";
import { latch, sendJson, startBackend } from "../../testing/http.ts";

const ORDER = { key: "K", body: { sku: "tea" } };
const FOUND = { status: 201, body: { id: "ord_1" } };

/** A backend that cuts its first call, and a `recover` that does what `says` is set to. */
async function start(database, { route, api, request } = {}) {
  const backend = await startBackend(({ number }, response) =>
    number === 1 ? response.destroy() : sendJson(response, 201, { run: number }),
  );
  const shop = { asks: [], says: () => undefined };
  const recover = (ctx) => shop.asks.push(ctx) && shop.says(ctx);
  const config = (own = { recover }) => ({
    upstream: backend.url,
    routes: { "POST /orders/:shop": { price: 5, timeout: "10s", ...own, ...route }, "POST /other": { price: 1 } },
    ...api,
  });
  const gate = await startGate(config(), { database });
  const customer = await gate.customer({ balance: 10 });
  const order = (changes) => customer.call("POST /orders/east?rush=1", { ...ORDER, ...request, ...changes });
  const first = await order();
  const id = backend.runs[0].headers["idempotency-key"];
  return Object.assign(shop, customer, {
    gate,
    backend,
    first,
    order,
    id,
    node: (own) => startGate(config(own), gate.shared),
    key: async () => (await gate.ops(`GET /idempotency-keys/${id}`)).json,
    async work(after = 0, node = gate) {
      gate.clock.advance(after);
      await node.tick();
      await node.idle();
    },
    /** The retry that follows one which has had `recover` asked, however slow the machine. */
    async retry(changes) {
      await order(changes);
      await gate.idle();
      return order(changes);
    },
  });
}

describe.each(DATABASES)("on %s", (database) => {
  test("an answer settles the key as if it had come in time, and is audited and explained", async () => {
    const body = { sku: "tea", note: "x".repeat(100_000) };
    const shop = await start(database, { request: { body, headers: { "x-region": "eu", cookie: "a=b" } } });
    expect(shop.first.json).toMatchObject({ code: "upstream_failed", retriable: true });
    shop.says = ({ records }) =>
      records.put("orders", "1", {}) ?? { ...FOUND, headers: { "x-found": "yes" }, charge: 3 };
    await shop.work();

    const [ctx] = shop.asks;
    const requestId = shop.first.headers["x-request-id"];
    expect(ctx).toMatchObject({
      body,
      params: { shop: "east" },
      query: { rush: "1" },
      operationId: shop.id,
      requestId,
    });
    expect(ctx.headers["x-region"]).toBe("eu");
    expect(JSON.stringify(ctx.headers)).not.toMatch(new RegExp(`${shop.secret}|a=b`));
    const headers = { "idempotent-replayed": "true", "x-found": "yes" };
    expect(await shop.order()).toMatchObject({ status: 201, json: FOUND.body, headers });
    expect(await shop.row()).toMatchObject({ balance: 7, reserved: 0 });
    expect([shop.asks.length, shop.backend.runs.length]).toEqual([1, 1]);

    expect(await shop.key()).toMatchObject({
      explanation: expect.stringContaining("until the service gave the answer, 201,"),
      recovery: { next_ask_at: null, log: [{ finding: "answer", detail: "201", times: 1 }] },
    });
    expect((await shop.gate.ops(`GET /audit?target=${shop.id}`)).json.data).toMatchObject([
      { actor: "recover", action: "idempotency_key.recover", after: { state: "completed", charged: 3 } },
    ]);
    expect((await shop.gate.ops("GET /check")).json.ok).toBe(true);
  });

  test("not_run is believed only if it was asked two timeouts after the claim", async () => {
    const shop = await start(database);
    shop.says = () => "not_run";
    await shop.work();
    shop.gate.clock.advance(19_999);
    // Asked just too early, and answered once the time has come.
    const answer = latch();
    shop.says = () => answer;
    expect((await shop.order()).json.code).toBe("request_in_progress");
    shop.gate.clock.advance(1);
    answer.open("not_run");
    await shop.gate.idle();
    expect(await shop.key()).toMatchObject({ state: "held", recovery: { log: [{ finding: "too_early", times: 2 }] } });

    await shop.work();
    expect(await shop.key()).toMatchObject({ state: "retryable", explanation: expect.stringContaining("did not run") });
    expect(await shop.row()).toMatchObject({ balance: 10, reserved: 0 });
    expect((await shop.order()).json).toEqual({ run: 2 });
    expect(shop.backend.runs[1].headers["idempotency-key"]).toBe(shop.id);
    expect(await shop.row()).toMatchObject({ balance: 5, reserved: 0 });
  });

  test("one node asks at a time, and what a stalled one says later counts for nothing", async () => {
    const shop = await start(database);
    const other = await shop.node();
    const stalled = latch();
    shop.says = () => stalled;
    await shop.gate.tick();
    await vi.waitUntil(() => shop.asks.length === 1, 10_000);
    await shop.work("12s", other);
    const retry = await other.call("POST /orders/east?rush=1", { ...ORDER, headers: shop.headers });
    expect([retry.json.code, shop.asks.length]).toEqual(["request_in_progress", 1]);

    shop.says = () => undefined;
    await shop.work("1s", other);
    stalled.open(FOUND);
    await shop.gate.idle();
    expect(await shop.key()).toMatchObject({ state: "held", recovery: { log: [{ finding: "unknown" }] } });
    expect(await shop.row()).toMatchObject({ balance: 10, reserved: 5 });
  });
});

test("an operator's decision while recover is being asked stands", async () => {
  const shop = await start("sqlite");
  const slow = latch();
  shop.says = () => slow;
  await shop.gate.tick();
  await shop.gate.ops(`POST /idempotency-keys/${shop.id}/resolve`, { body: { state: "retryable" } });
  expect((await shop.order()).status).toBe(201);
  slow.open(FOUND);
  await shop.gate.idle();
  expect((await shop.order()).json).toEqual({ run: 2 });
  expect(await shop.row()).toMatchObject({ balance: 5, reserved: 0 });
});

test.each([
  ["undefined", () => undefined, "unknown"],
  ["a throw", () => Promise.reject(Object.freeze(new Error("The database is down"))), "error"],
  ["ctx.fail", ({ fail }) => fail(404, "gone", "No such order"), "error"],
  ["the order itself", () => ({ id: "ord_1", status: "paid" }), "error"],
  ["an empty object", () => ({}), "error"],
  ["an empty list", () => [], "error"],
  ["a body of null", () => ({ body: null }), "error"],
  ["a misspelling", () => "notrun", "error"],
  ["a gateway's error", () => new Response(null, { status: 502 }), "unknown"],
])("after %s the key stays held, and its retry has recover asked again", async (_, says, finding) => {
  const shop = await start("sqlite");
  shop.says = says;
  await shop.work("1m");
  expect(await shop.key()).toMatchObject({ state: "held", recovery: { log: [{ finding }] } });
  expect((await shop.retry()).json.code).toBe("outcome_unknown");
  await shop.gate.idle();
  expect(await shop.row()).toMatchObject({ balance: 10, reserved: 5 });
  shop.says = () => Response.json(FOUND.body, { status: 201 });
  expect(await shop.retry()).toMatchObject({ status: 201, json: FOUND.body });
});

test("it is asked on a back-off", async () => {
  const shop = await start("sqlite");
  for (let second = 0; second <= 60; second++) await shop.work(second && "1s");
  // At 0, 1, 2, 3, 5, 8, 12, 18, 27 and 41 seconds.
  expect(shop.asks).toHaveLength(10);
  expect((await shop.key()).explanation).toContain("after 10 asks, and will be asked again");
});

test("a recover that hangs holds up no call, and is given up", async () => {
  const shop = await start("sqlite");
  shop.says = () => new Promise(() => {});
  expect((await shop.order()).json.code).toBe("request_in_progress");
  expect((await shop.call("POST /other", { key: "other" })).status).toBe(201);
  for (const attempt of shop.gate.runtime.attempts) attempt.abort("timeout");
  await shop.gate.idle();
  expect(shop.asks[0].signal.aborted).toBe(true);
  expect((await shop.key()).recovery.log).toMatchObject([{ finding: "error", detail: "It said nothing within 10 s." }]);
  expect((await shop.order()).json.code).toBe("outcome_unknown");
});

test("a refusal that it finds frees the key, uncharged", async () => {
  const shop = await start("sqlite");
  shop.says = () => ({ status: 400, body: { error: "No such tea" } });
  await shop.work();
  expect((await shop.key()).state).toBe("released");
  expect(await shop.row()).toMatchObject({ balance: 10, reserved: 0 });
});

test("a metered route is charged what the recovered answer used", async () => {
  const meter = { rates: { seconds: 0.5 }, estimate: { seconds: 16 }, read: ({ duration }) => ({ seconds: duration }) };
  const shop = await start("sqlite", { route: { price: undefined, meter } });
  shop.says = () => ({ status: 200, body: { duration: 6 } });
  await shop.work();
  expect(await shop.row()).toMatchObject({ balance: 7, reserved: 0 });
});

test("an SDK's retry without a key gets the recovered answer, and starts no second run", async () => {
  const attempt = (count) => ({ key: undefined, headers: { "x-stainless-retry-count": `${count}` } });
  const shop = await start("sqlite", { request: attempt(0) });
  shop.says = () => FOUND;
  expect((await shop.order(attempt(1))).json.code).toBe("request_in_progress");
  await shop.gate.idle();
  expect((await shop.order(attempt(2))).json).toEqual(FOUND.body);
  expect(shop.backend.runs).toHaveLength(1);
  expect(await shop.row()).toMatchObject({ balance: 5, reserved: 0 });
});

test.each([
  [10, "completed", "answer"],
  [100_000, "held", "no_request"],
])(
  "a key that was held before its route had recover, with a body of %d bytes, ends up %s",
  async (size, state, finding) => {
    const shop = await start("sqlite", {
      route: { recover: undefined },
      request: { body: { note: "x".repeat(size) } },
    });
    const recover = vi.fn(() => FOUND);
    const routes = { "POST /orders/:shop": { price: 5, recover } };
    await shop.work(0, await startGate({ upstream: shop.backend.url, routes }, shop.gate.shared));
    expect(await shop.key()).toMatchObject({ state, recovery: { next_ask_at: null, log: [{ finding }] } });
    expect(recover).toHaveBeenCalledTimes(state === "held" ? 0 : 1);
  },
);

test.each(["handler", "upstream"])("no attempt reaches a %s later than one timeout after its claim", async (kind) => {
  const backend = await startBackend();
  const handler = vi.fn(() => FOUND);
  const route = { price: 5, timeout: "10s", recover: () => "not_run", ...(kind === "handler" && { handler }) };
  const gate = await startGate({ upstream: backend.url, routes: { "POST /orders": route } });
  const { call, row } = await gate.customer({ balance: 10 });
  const { write } = gate.runtime.store;
  const { claim } = write;
  write.claim = (args) => claim(args).finally(() => gate.clock.advance(10_001));
  expect((await call("POST /orders", ORDER)).json).toMatchObject({ code: "upstream_unavailable", retriable: true });
  expect(handler.mock.calls.length + backend.runs.length).toBe(0);
  write.claim = claim;
  expect((await call("POST /orders", ORDER)).status).toBe(201);
  expect(await row()).toMatchObject({ balance: 5, reserved: 0 });
});
