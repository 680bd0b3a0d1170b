import { describe, expect, test, vi } from "vitest";
import { MIB } from "../../base/util/units.ts";
import { Ticket } from "../../runtime/shares/ticket.ts";
import { StoreError } from "../../store/protocol.ts";
import { DATABASES, startGate, startShop } from "../../testing/gate.ts";
import { latch, sendJson } from "../../testing/http.ts";

/** Two nodes before a backend that answers when the test says so. `sdk(count)` is one attempt of an SDK's call. */
async function start(route = {}, { database, ...api } = {}) {
  const responses = [];
  const config = { routes: { "POST /x": { price: 1, ...route } }, ...api };
  const shop = await startShop((_, response) => responses.push(response), config, { database });
  const other = await startGate({ upstream: shop.backend.url, ...config }, shop.gate.shared);
  const { store } = other.runtime;
  const claims = vi.spyOn(store.write, "claim");
  const departures = [shop.gate, other].map(({ runtime }) => vi.spyOn(runtime.store.write, "stopWaiting"));
  const departed = () =>
    departures.flatMap(({ mock }) => mock.settledResults).filter(({ type }) => type === "fulfilled").length;

  function sdk(count, { body = {}, headers = shop.headers } = {}) {
    const controller = new AbortController();
    const options = { body, signal: controller.signal, headers: { ...headers, "x-stainless-retry-count": count } };
    const answer = (count === 0 ? shop.gate : other).call("POST /x", options).catch((error) => ({ error }));
    async function hangUp() {
      const before = departed();
      controller.abort();
      await vi.waitUntil(() => departed() > before, { interval: 5, timeout: 10_000 });
    }
    return Object.assign(answer, { hangUp, abort: () => controller.abort() });
  }
  const run = (number) => vi.waitUntil(() => responses[number - 1], { interval: 5, timeout: 10_000 });
  return {
    ...shop,
    other,
    sdk,
    run,
    answer: async (number) => sendJson(await run(number), 201, { run: number }),
    /** Until retries have been told to wait a few more times. */
    async polled() {
      const before = claims.mock.calls.length;
      await vi.waitUntil(() => claims.mock.calls.length > before + 3, { interval: 5, timeout: 10_000 });
    },
    async expectTotals(runs, charged) {
      await Promise.all([shop.gate.idle(), other.idle()]);
      expect(shop.backend.runs).toHaveLength(runs);
      expect(await shop.row()).toMatchObject({ balance: 10 - charged, reserved: 0 });
    },
  };
}

describe.each(DATABASES)("across two nodes on %s", (database) => {
  test("each retry waits for the call that timed out, which runs and is charged once", async () => {
    const { gate, sdk, run, answer, polled, expectTotals } = await start({}, { database });
    const first = sdk(0);
    await run(1);
    await first.hangUp();
    const second = sdk(1);
    await polled();
    await second.hangUp();
    const third = sdk(2);
    await polled();
    await answer(1);
    const { json, headers } = await third;
    expect([json, headers["idempotent-replayed"]]).toEqual([{ run: 1 }, "true"]);
    await expectTotals(1, 1);
    expect((await gate.ops("GET /check")).json.ok).toBe(true);
  });

  test("two identical calls that both time out are two operations, and each retry takes one", async () => {
    const { sdk, run, answer, polled, expectTotals } = await start({}, { database });
    const firsts = [sdk(0), sdk(0)];
    await run(2);
    for (const first of firsts) await first.hangUp();
    const retries = [sdk(1), sdk(1)];
    await polled();
    await Promise.all([answer(1), answer(2)]);
    expect((await Promise.all(retries)).map(({ json }) => json.run).sort()).toEqual([1, 2]);
    await expectTotals(2, 2);
  });

  test("a retry that comes before the hang-up is known waits, and then takes over", async () => {
    const { sdk, run, answer, polled, expectTotals } = await start({}, { database });
    const first = sdk(0);
    await run(1);
    const retry = sdk(1);
    await polled();
    await first.hangUp();
    await answer(1);
    expect((await retry).json).toEqual({ run: 1 });
    await expectTotals(1, 1);
  });
});

/** One call has been answered after its caller left. */
async function withUnclaimed(route, api) {
  const shop = await start(route, api);
  const first = shop.sdk(0);
  await shop.run(1);
  await first.hangUp();
  await shop.answer(1);
  await shop.gate.idle();
  return shop;
}

test.each([
  ["a first attempt", ({ sdk }) => sdk(0)],
  ["another body", ({ sdk }) => sdk(1, { body: { other: true } })],
  ["a retry after two minutes", ({ gate, sdk }) => gate.clock.advance("2m") ?? sdk(1)],
  ["a retry whose operation another has collected", async ({ sdk }) => (await sdk(1)) && sdk(1)],
  [
    "another API key of the customer",
    async ({ gate, id, sdk }) => {
      const { secret } = (await gate.ops(`POST /customers/${id}/api-keys`, { body: {} })).json;
      return sdk(1, { headers: { authorization: `Bearer ${secret}` } });
    },
  ],
])("%s is new work", async (_, send) => {
  const shop = await withUnclaimed();
  const [sent] = await Promise.all([send(shop), shop.answer(2)]);
  expect(sent.json).toEqual({ run: 2 });
  await shop.expectTotals(2, 2);
});

test("a takeover needs no credit, and is explained", async () => {
  const { other, sdk, expectTotals } = await withUnclaimed({ price: 10 });
  const { status, headers } = await sdk(1);
  expect(status).toBe(201);
  await expectTotals(1, 10);
  const why = async (id) => (await other.ops(`GET /requests/${id}`)).json.explanation;
  expect(await why(headers["x-request-id"])).toMatch(/took that call over/);
  expect(await why(headers["original-request"])).toContain(`retry got it, on request ${headers["x-request-id"]}`);
});

test("a retry waits for an identical call that has its own caller, and is then new work", async () => {
  const { backend, sdk, run, answer, polled, expectTotals } = await start();
  const first = sdk(0);
  await run(1);
  const retry = sdk(1);
  await polled();
  expect(backend.runs).toHaveLength(1);
  await Promise.all([answer(1), answer(2)]);
  expect([(await first).json, (await retry).json]).toEqual([{ run: 1 }, { run: 2 }]);
  await expectTotals(2, 2);
});

test("after the route's own timeout, the retry gets the late answer", async () => {
  const { sdk, answer, expectTotals } = await start({ timeout: "1s" });
  expect(await sdk(0)).toMatchObject({ status: 504, headers: { "x-should-retry": "true" } });
  await answer(1);
  expect((await sdk(1)).json).toEqual({ run: 1 });
  await expectTotals(1, 1);
});

test("an uncertain ending is held for two minutes, with its reservation", async () => {
  const { gate, sdk, run, row, expectTotals } = await start();
  const first = sdk(0);
  (await run(1)).socket.destroy();
  expect(await first).toMatchObject({ status: 502, headers: { "x-should-retry": "false" } });
  for (const count of [1, 2]) expect((await sdk(count)).json.code).toBe("outcome_unknown");
  expect((await row()).reserved).toBe(1);
  const { explanation } = (await gate.ops(`GET /requests/${(await first).headers["x-request-id"]}`)).json;
  expect(explanation).toContain("The SDK's own retry takes the operation over");
  expect(explanation).not.toContain("cannot tell a retry");
  gate.clock.advance("2m");
  await gate.tick();
  await expectTotals(1, 0);
});

test("on a retrySafe route, the retry reruns it as the same operation", async () => {
  const { backend, sdk, run, answer, expectTotals } = await start({ retrySafe: true });
  const first = sdk(0);
  (await run(1)).socket.destroy();
  await first;
  expect((await Promise.all([sdk(1), answer(2)]))[0].status).toBe(201);
  expect(new Set(backend.runs.map(({ headers }) => headers["idempotency-key"])).size).toBe(1);
  await expectTotals(2, 1);
});

test("a 500 that its caller got is not kept, so the SDK's retry runs", async () => {
  const { sdk, run, answer, expectTotals } = await start();
  const first = sdk(0);
  sendJson(await run(1), 500, {});
  expect((await first).headers["x-should-retry"]).toBeUndefined();
  expect((await Promise.all([sdk(1), answer(2)]))[0].status).toBe(201);
  await expectTotals(2, 1);
});

test("a dead node's call is taken over once its lease has lapsed", async () => {
  const { gate, sdk, run, polled } = await start();
  const first = sdk(0);
  const response = await run(1);
  const retry = sdk(1);
  await polled();
  gate.clock.advance("30s");
  expect((await retry).json.code).toBe("outcome_unknown");
  response.socket.destroy();
  await first;
});

test('a stream that had not begun runs on under onHangUp: "stop", and the retry gets all of it', async () => {
  const { sdk, run, expectTotals } = await start({ onHangUp: "stop" });
  const first = sdk(0);
  const response = await run(1);
  await first.hangUp();
  response.writeHead(200, { "content-type": "text/event-stream" }).write("data: 1\n\n");
  response.end("data: 2\n\n");
  expect((await sdk(1)).text).toBe("data: 1\n\ndata: 2\n\n");
  await expectTotals(1, 1);
});

test("a stream that has begun holds up no retry of an identical call", async () => {
  const { sdk, run, answer, expectTotals } = await start();
  sdk(0);
  const response = await run(1);
  response.writeHead(200, { "content-type": "text/event-stream" }).write("data: 1\n\n");
  expect((await Promise.all([sdk(1), answer(2)]))[0].json).toEqual({ run: 2 });
  response.end();
  await expectTotals(2, 2);
});

test.each([
  ["its caller hangs up during the commit", (real, args, first) => real(args).finally(first.hangUp)],
  ["the commit fails", () => Promise.reject(new StoreError("Lost"))],
  [
    "the commit is not acknowledged",
    (real, args) => real(args).then(() => Promise.reject(new StoreError("Lost", true))),
  ],
])("the answer is there for the retry if %s", async (_, settle) => {
  const { gate, sdk, answer, expectTotals } = await start();
  const { write } = gate.runtime.store;
  const real = write.settle;
  const first = sdk(0);
  vi.spyOn(write, "settle").mockImplementationOnce((args) => settle(real, args, first));
  await answer(1);
  await first;
  await gate.idle();
  expect((await sdk(1)).json).toEqual({ run: 1 });
  await expectTotals(1, 1);
});

test("a hang-up that is read just after the answer is in the answer's own commit", async () => {
  let runs = 0;
  const handler = () => {
    if (++runs === 1) setImmediate(first.abort);
    return { body: { run: runs } };
  };
  const { gate, sdk, row } = await start({ handler });
  // As if the node had died after that commit.
  vi.spyOn(gate.runtime.store.write, "stopWaiting").mockResolvedValue(undefined);
  const first = sdk(0);
  await first;
  await gate.idle();
  expect((await sdk(1)).json).toEqual({ run: 1 });
  expect(await row()).toMatchObject({ balance: 9 });
});

describe("a job", () => {
  /** The first attempt's claim is held up, before or after its commit, and its caller hangs up meanwhile. */
  async function withSlowClaim(when) {
    const handler = vi.fn(() => ({ body: {} }));
    const shop = await start({ job: { type: "x", backoff: [] }, handler });
    const { write } = shop.gate.runtime.store;
    const [real, held, go] = [write.claim, latch(), latch()];
    const hold = () => held.open() ?? go;
    vi.spyOn(write, "claim").mockImplementationOnce((args) =>
      when === "before" ? hold().then(() => real(args)) : real(args).finally(hold),
    );
    const first = shop.sdk(0);
    await held;
    first.abort();
    return { ...shop, handler, first, go };
  }

  async function expectOnlyJob({ gate, other, handler, first, row }, { job_id }) {
    await first;
    await Promise.all([gate.idle(), other.idle()]);
    for (const wait of ["0s", "3m"]) {
      gate.clock.advance(wait);
      await other.tick();
      await other.idle();
      expect((await gate.ops(`GET /jobs/${job_id}`)).json.status).toBe("completed");
    }
    expect(handler).toHaveBeenCalledOnce();
    expect(await row()).toMatchObject({ balance: 9, reserved: 0 });
  }

  test.each(["0s", "1m"])(
    "that its retry has overtaken after %s never starts, even if a worker looks before it is undone",
    async (stall) => {
      const shop = await withSlowClaim("before");
      const { write } = shop.gate.runtime.store;
      const real = write.abandon;
      shop.gate.clock.advance(stall);
      const { json } = await shop.sdk(1);
      vi.spyOn(write, "abandon").mockImplementationOnce((args) => shop.other.tick().then(() => real(args)));
      shop.go.open();
      await expectOnlyJob(shop, json);
    },
  );

  test("whose 202 was lost runs once", async () => {
    const shop = await withSlowClaim("after");
    const retry = shop.sdk(1);
    await shop.polled();
    shop.go.open();
    await expectOnlyJob(shop, (await retry).json);
  });

  test("that a retry has taken over from a stalled node is not undone by that node", async () => {
    const shop = await withSlowClaim("after");
    shop.gate.clock.advance("10s");
    const { json, headers } = await shop.sdk(1);
    expect(headers["idempotent-replayed"]).toBe("true");
    shop.go.open();
    await expectOnlyJob(shop, json);
  });
});

test("an attempt that its retry has overtaken does not run", async () => {
  const { gate, sdk, answer, expectTotals } = await start();
  const { write } = gate.runtime.store;
  const [real, arrived, go] = [write.claim, latch(), latch()];
  vi.spyOn(write, "claim").mockImplementationOnce((args) => arrived.open() ?? go.then(() => real(args)));
  const first = sdk(0);
  await arrived;
  first.abort();
  expect((await Promise.all([sdk(1), answer(1)]))[0].status).toBe(201);
  go.open();
  await expectTotals(1, 1);
});

test.each(["is refused", "hangs up"])(
  "a retry that %s while its answer waits for memory leaves it for the next",
  async (how) => {
    const { gate, other, id, sdk, run, expectTotals } = await start();
    const first = sdk(0);
    const response = await run(1);
    await first.hangUp();
    sendJson(response, 201, { text: "x".repeat(2 * MIB) });
    await gate.idle();

    const { shares } = other.runtime;
    const hog = new Ticket(shares);
    hog.join("shop", id);
    hog.hold("answer_memory", 128 * MIB);
    const second = sdk(1);
    await vi.waitUntil(() => shares.waiters.size === 1, { interval: 5, timeout: 10_000 });
    if (how === "hangs up") await second.hangUp();
    else {
      expect((await second).json.resource).toBe("answer_memory");
      await other.idle();
    }
    const third = sdk(2);
    await vi.waitUntil(() => shares.waiters.size === (how === "hangs up" ? 2 : 1), { interval: 5, timeout: 10_000 });
    hog.leave();
    expect((await third).headers["idempotent-replayed"]).toBe("true");
    await expectTotals(1, 1);
  },
);

test("while the place for its charge is being found, a call is not yet answered, and its retry takes it over", async () => {
  const contract = { extends: "standard", replay: { chargeField: "cost" } };
  const { gate, sdk, answer, polled, expectTotals } = await start({}, { contract });
  const found = latch();
  const finding = vi.spyOn(gate.runtime.bodyThread, "performSurely").mockReturnValue(found);
  const first = sdk(0);
  await answer(1);
  await vi.waitUntil(() => finding.mock.calls.length === 1, { interval: 5, timeout: 10_000 });
  const retry = sdk(1);
  await polled();
  await first.hangUp();
  found.open(Buffer.from("{}"));
  expect((await retry).json).toEqual({ run: 1, cost: 0 });
  await expectTotals(1, 1);
});
