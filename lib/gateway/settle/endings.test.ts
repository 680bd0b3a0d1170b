import { describe, expect, test, vi } from "vitest";
import { StoreError } from "../../store/protocol.ts";
import { DATABASES, startGate, startShop } from "../../testing/gate.ts";
import { latch, sendJson } from "../../testing/http.ts";

const priced = (options = {}) => ({ routes: { "POST /x": { price: 1, ...options } } });
const answering = (status, headers) => (response) => sendJson(response, status, {}, headers);
const ENDINGS = {
  400: answering(400),
  307: answering(307, { location: "/x" }),
  "503 with Retry-After": answering(503, { "retry-after": "5" }),
  500: answering(500),
  502: answering(502),
  503: answering(503),
  504: answering(504),
  reset: (response) => response.socket.destroy(),
  "cut body": (response) =>
    response.writeHead(200, { "content-length": 100 }).write("x", () => response.socket.destroy()),
  "cut chunks": (response) => response.writeHead(200).write("x", () => response.socket.destroy()),
};
/** Ends the first run as named, and lets every later one succeed. */
const firstEnds = (ending) => (request, response) =>
  (request.number === 1 ? ENDINGS[ending] : answering(201))(response);
const operationIds = ({ runs }) => new Set(runs.map(({ headers }) => headers["idempotency-key"]));

test.each(["400", "307", "503 with Retry-After"])(
  "a refusal (%s) frees the key and charges nothing",
  async (ending) => {
    const { backend, call, row } = await startShop(firstEnds(ending), priced());
    expect((await call("POST /x", { key: "k" })).headers["x-should-retry"]).toBeUndefined();
    expect(await row()).toMatchObject({ balance: 10, reserved: 0 });
    expect((await call("POST /x", { key: "k", body: { changed: true } })).status).toBe(201);
    expect(operationIds(backend).size).toBe(2);
  },
);

test("a refused connection frees the key", async () => {
  const { backend, call } = await startShop(undefined, priced());
  await backend.stop();
  expect(await call("POST /x", { key: "k" })).toMatchObject({
    status: 503,
    json: { code: "upstream_unavailable", retriable: true },
    headers: { "retry-after": "1" },
  });
  await backend.start();
  expect((await call("POST /x", { key: "k" })).status).toBe(201);
});

test("a 500 is stored, since it may have had an effect, and is not charged", async () => {
  const { call, row } = await startShop(firstEnds("500"), priced());
  await call("POST /x", { key: "k" });
  expect(await call("POST /x", { key: "k" })).toMatchObject({ status: 500, headers: { "x-should-retry": "false" } });
  expect(await row()).toMatchObject({ balance: 10, reserved: 0 });
});

const UNCERTAIN = ["502", "503", "504", "reset", "cut body", "cut chunks"];

test.each(UNCERTAIN)("after %s the key is held, with its reservation, until it expires", async (ending) => {
  const { backend, gate, call, row } = await startShop(firstEnds(ending), priced());
  expect((await call("POST /x", { key: "k" })).headers["x-should-retry"]).toBe("false");
  expect(await call("POST /x", { key: "k" })).toMatchObject({ status: 409, json: { code: "outcome_unknown" } });
  expect(backend.runs).toHaveLength(1);
  expect(await row()).toMatchObject({ balance: 10, reserved: 1 });
  gate.clock.advance("24h");
  await gate.tick();
  expect(await row()).toMatchObject({ balance: 10, reserved: 0 });
});

test.each([...UNCERTAIN, "500"])("after %s a retrySafe route reruns as the same operation", async (ending) => {
  const { backend, call, row } = await startShop(firstEnds(ending), priced({ retrySafe: true }));
  await call("POST /x", { key: "k" });
  expect(await row()).toMatchObject({ reserved: 0 });
  expect((await call("POST /x", { key: "k", body: { changed: true } })).status).toBe(422);
  expect((await call("POST /x", { key: "k" })).status).toBe(201);
  expect([backend.runs.length, operationIds(backend).size]).toEqual([2, 1]);
  expect(await row()).toMatchObject({ balance: 9, reserved: 0 });
});

test("a call with no key is never held", async () => {
  const { call, row } = await startShop(firstEnds("reset"), priced());
  expect(await call("POST /x")).toMatchObject({ status: 502, json: { code: "upstream_failed", retriable: false } });
  expect(await row()).toMatchObject({ balance: 10, reserved: 0 });
});

describe("at the timeout", () => {
  async function slowShop() {
    const go = latch();
    const respond = (_, response) => go.then(() => sendJson(response, 201, { late: true }));
    return { go, ...(await startShop(respond, priced({ timeout: "400ms" }))) };
  }

  test("a keyed call goes on, and its late answer is stored and charged", async () => {
    const { go, gate, call, row } = await slowShop();
    const first = await call("POST /x", { key: "k" });
    go.open();
    expect(first).toMatchObject({ status: 504, json: { code: "upstream_timeout", retriable: true } });
    await gate.idle();
    expect((await call("POST /x", { key: "k" })).json).toEqual({ late: true });
    expect((await row()).balance).toBe(9);
  });

  test("a keyed call that takes as long again is held", async () => {
    const { gate, call } = await slowShop();
    await call("POST /x", { key: "k" });
    await gate.idle();
    expect((await call("POST /x", { key: "k" })).json.code).toBe("outcome_unknown");
  });

  test("a call with no key is aborted, and never charged", async () => {
    const seen = latch();
    const handler = ({ signal, records }) => {
      records.put("notes", "a", {});
      return new Promise((resolve) => signal.addEventListener("abort", () => resolve(seen.open(signal.reason.name))));
    };
    const count = { handler: async ({ records }) => ({ body: await records.count("notes") }) };
    const gate = await startGate({ routes: { "POST /x": { price: 1, timeout: "50ms", handler }, "GET /x": count } });
    const { call, row } = await gate.customer({ balance: 1 });
    expect(await call("POST /x")).toMatchObject({ status: 504, json: { retriable: false } });
    expect(await seen).toBe("TimeoutError");
    expect(await row()).toMatchObject({ balance: 1, reserved: 0 });
    expect((await call("GET /x")).json).toBe(0);
  });
});

describe.each(DATABASES)("leases, on %s", (database) => {
  /** Two nodes on one store. Each run waits for its own latch. */
  async function twoNodes(options) {
    const runs = [];
    async function handler({ attempt }) {
      runs.push(latch());
      await runs.at(-1);
      return { body: { attempt } };
    }
    const api = priced({ handler, ...options });
    const a = await startGate(api, { database });
    const b = await startGate(api, a.shared);
    const customer = await a.customer({ balance: 10 });
    const first = customer.call("POST /x", { key: "k" });
    await vi.waitUntil(() => runs.length === 1);
    return {
      a,
      b,
      runs,
      first,
      row: customer.row,
      retry: () => b.call("POST /x", { key: "k", headers: customer.headers }),
    };
  }

  test("a living holder renews", async () => {
    const { a, b, runs, first, retry } = await twoNodes();
    for (let i = 0; i < 4; i++) {
      a.clock.advance("20s");
      await b.tick();
      await a.tick();
    }
    expect((await retry()).json.code).toBe("request_in_progress");
    runs[0].open();
    expect((await first).status).toBe(200);
  });

  test("a holder that stalls past its lease is held, and can still settle", async () => {
    const { a, b, runs, first, retry, row } = await twoNodes();
    a.clock.advance("30s");
    await b.tick();
    expect((await retry()).json.code).toBe("outcome_unknown");
    runs[0].open();
    expect((await first).status).toBe(200);
    expect((await retry()).json).toEqual({ attempt: 1 });
    expect(await row()).toMatchObject({ balance: 9, reserved: 0 });
  });

  test("a holder that another node has superseded stores and charges nothing", async () => {
    const { a, runs, first, retry, row } = await twoNodes({ retrySafe: true });
    a.clock.advance("30s");
    const second = retry();
    await vi.waitUntil(() => runs.length === 2);
    runs[0].open();
    expect(await first).toMatchObject({ status: 504, json: { retriable: true } });
    expect(await row()).toMatchObject({ balance: 10, reserved: 1 });
    runs[1].open();
    expect((await second).json).toEqual({ attempt: 2 });
    expect(await row()).toMatchObject({ balance: 9, reserved: 0 });
  });
});

describe("when the store fails", () => {
  /** The next call of a command fails: before it ran, or after it, with the acknowledgement lost. */
  function failOnce({ runtime: { store } }, command, committed) {
    const real = store.write[command];
    vi.spyOn(store.write, command).mockImplementationOnce(async (args) => {
      if (committed) await real(args);
      throw new StoreError("The connection was lost", committed);
    });
  }

  test.each([false, true])("a claim (committed: %s) holds no key and runs nothing", async (committed) => {
    const { backend, gate, call, row } = await startShop(undefined, priced());
    failOnce(gate, "claim", committed);
    expect(await call("POST /x", { key: "k" })).toMatchObject({ status: 503, json: { code: "unavailable" } });
    await gate.idle();
    expect(backend.runs).toHaveLength(0);
    expect((await call("POST /x", { key: "k" })).status).toBe(201);
    expect(await row()).toMatchObject({ balance: 9, reserved: 0 });
  });

  test.each([false, true])("a keyed answer (committed: %s) is kept for the retry", async (committed) => {
    const { gate, call, row } = await startShop(undefined, priced());
    failOnce(gate, "settle", committed);
    expect(await call("POST /x", { key: "k" })).toMatchObject({ status: 503, json: { retriable: true } });
    await gate.idle();
    expect((await call("POST /x", { key: "k" })).json).toEqual({ run: 1 });
    expect(await row()).toMatchObject({ balance: 9, reserved: 0 });
  });

  test.each([false, true])("a call with no key (committed: %s) costs nothing", async (committed) => {
    const { gate, call, row } = await startShop(undefined, priced());
    failOnce(gate, "settle", committed);
    expect(await call("POST /x")).toMatchObject({ status: 503, json: { retriable: false } });
    await gate.idle();
    expect(await row()).toMatchObject({ balance: 10, reserved: 0 });
  });
});
