import { describe, expect, test } from "vitest";
import { sellraze } from "../../examples/sellraze/api.ts";
import { sendJson } from "../../lib/testing/http.ts";
import { startLossyProxy } from "../support/lossy-proxy.ts";
import { barrier, disturbed, host, inFrontOfBackend, REQUEST_ID, redisDown, times } from "./support.ts";

const KEY = "7c279d2e-9b37-4af7-9f61-67dfeb4718e2";
const ANALYZE = "POST /v1/analyze";
const CAMERA = { images: ["https://example.com/a.jpg", "https://example.com/b.jpg"], hint: "Canon AE-1" };
const MYSTERY = { ...CAMERA, hint: "A thing from the attic" };

async function start(api = sellraze, options = {}) {
  const hosted = await host(api, options);
  return { ...hosted, analyze: (body = CAMERA, key = KEY) => hosted.post("/v1/analyze", body, key) };
}
const outcome = ({ status, json }) => [status, json.error?.code ?? json.credits_charged];

describe("keys", () => {
  test("are optional, and without one each call is a new analysis with its own charge", async () => {
    const api = await start();
    const [first, second] = await times(2, () => api.call(ANALYZE, { body: CAMERA }));
    expect([outcome(first), outcome(second)]).toEqual([
      [200, 1],
      [200, 1],
    ]);
    expect(first.json.id).not.toBe(second.json.id);
    expect(await api.balance()).toBe(98);
  });

  const utf8 = (text) => Buffer.from(text).toString("latin1");
  test.each([
    ["256 bytes", "k".repeat(256), [200, 1]],
    ["a space inside", "my key", [200, 1]],
    ["257 bytes", "k".repeat(257), [400, "idempotency_key_invalid"]],
    ["258 bytes in 129 characters", utf8("è".repeat(129)), [400, "idempotency_key_invalid"]],
    ["nothing", "", [400, "idempotency_key_invalid"]],
    ["white space around it that HTTP leaves in place", utf8("\u00a0key"), [400, "idempotency_key_invalid"]],
  ])("with %s", async (_, key, expected) => {
    const api = await start();
    expect(outcome(await api.analyze(CAMERA, key))).toEqual(expected);
    expect(await api.balance()).toBe(expected[0] === 200 ? 99 : 100);
  });

  test("belong to the account, and outlive an API key's rotation", async () => {
    const api = await start();
    const first = await api.analyze();
    const call = await api.secondApiKey();
    await api.gate.ops(`DELETE /api-keys/${api.apiKeyId}`);
    await api.gate.tick();
    expect((await api.analyze()).status).toBe(401);
    expect((await call(ANALYZE, { key: KEY, body: CAMERA })).json).toEqual({ ...first.json, credits_charged: 0 });
  });

  test("are separate for each account", async () => {
    const api = await start();
    await api.analyze();
    expect(outcome(await (await api.signUp()).post("/v1/analyze", CAMERA, KEY))).toEqual([200, 1]);
  });

  test("are separate for each endpoint, which under a wildcard is each path", async () => {
    const api = await inFrontOfBackend("sellraze");
    const runs = [];
    for (const path of ["/v1/orders", "/v1/a", "/v1/b", "/v1/a"]) runs.push((await api.post(path, {}, KEY)).json.run);
    expect(runs).toEqual([1, 2, 3, 2]);
  });
});

describe("a retry", () => {
  test("of a finished analysis gets its result with credits_charged: 0 and a fresh request ID", async () => {
    const api = await start();
    const first = await api.analyze();
    const again = await api.analyze();
    expect(outcome(first)).toEqual([200, 1]);
    expect([again.status, again.json]).toEqual([200, { ...first.json, credits_charged: 0 }]);
    expect(again.headers["x-request-id"]).toMatch(REQUEST_ID);
    expect(again.headers["x-request-id"]).not.toBe(first.headers["x-request-id"]);
    expect(await api.balance()).toBe(99);
  });

  test("keeps a backend's other values as they were written", async () => {
    const api = await inFrontOfBackend("sellraze", (_, response) =>
      response
        .setHeader("content-type", "application/json")
        .end('{"id":9007199254740993,"credits_charged":7,"x":1.50}'),
    );
    const texts = [(await api.post("/v1/orders", {}, KEY)).text, (await api.post("/v1/orders", {}, KEY)).text];
    expect(texts).toEqual([1, 0].map((charged) => `{"id":9007199254740993,"credits_charged":${charged},"x":1.50}`));
  });

  test("of a running analysis is 409 request_in_progress with Retry-After, and later gets the result", async () => {
    const slow = barrier();
    const api = await start(disturbed(sellraze, ANALYZE, slow.wait));
    const first = api.analyze();
    await slow.reached();
    const early = await api.analyze();
    expect([...outcome(early), early.headers["retry-after"]]).toEqual([409, "request_in_progress", "1"]);
    slow.open();
    await first;
    expect(outcome(await api.analyze())).toEqual([200, 0]);
  });

  test.each([
    ["another hint", { hint: "Nikon FM2" }],
    ["another image", { images: [CAMERA.images[0], "https://example.com/c.jpg"] }],
    ["the images in another order", { images: CAMERA.images.toReversed() }],
    ["another currency", { currency: "EUR" }],
    ["another member", { note: "urgent" }],
  ])("with %s is 409 idempotency_conflict", async (_, change) => {
    const api = await start();
    await api.analyze();
    const { status, json, headers } = await api.analyze({ ...CAMERA, ...change });
    const error = { code: "idempotency_conflict", message: expect.any(String), request_id: headers["x-request-id"] };
    expect([status, json]).toEqual([409, { error }]);
  });

  test.each([
    ["white space around the hint", { hint: "  Canon AE-1\n" }],
    ["USD spelt out", { currency: "USD" }],
    ["a null currency", { currency: null }],
  ])("with %s is the same request", async (_, change) => {
    const api = await start();
    expect((await api.analyze()).json.pricing.currency).toBe("USD");
    expect(outcome(await api.analyze({ ...CAMERA, ...change }))).toEqual([200, 0]);
  });

  test("does not extend the 24 hours, after which the key starts a new, charged analysis", async () => {
    const api = await start();
    await api.analyze();
    api.clock.advance(24 * 3_600_000 - 1);
    expect(outcome(await api.analyze())).toEqual([200, 0]);
    api.clock.advance(1);
    expect(outcome(await api.analyze())).toEqual([200, 1]);
    expect(await api.balance()).toBe(98);
  });

  test("that runs the work again does not extend them either", async () => {
    const api = await inFrontOfBackend("sellraze", ({ number }, response) =>
      sendJson(response, number > 1 ? 200 : 503, {}),
    );
    await api.post("/v1/orders", {}, KEY);
    api.clock.advance("23h");
    expect(outcome(await api.post("/v1/orders", {}, KEY))).toEqual([200, 1]);
    api.clock.advance("1h");
    expect(outcome(await api.post("/v1/orders", {}, KEY))).toEqual([200, 1]);
  });
});

describe("the same key recovers", () => {
  test("from a dropped connection", async () => {
    const api = await start();
    const proxy = await startLossyProxy(api.gate.fetch, () => true);
    const headers = { ...api.headers, "content-type": "application/json", "idempotency-key": KEY };
    const lost = fetch(`${proxy.url}/api/sellraze/v1/analyze`, {
      method: "POST",
      headers,
      body: JSON.stringify(CAMERA),
    });
    await expect(lost).rejects.toThrow();
    expect(outcome(await api.analyze())).toEqual([200, 0]);
    expect(await api.balance()).toBe(99);
  });

  test("from a timeout, which is 503 analysis_unavailable with a request ID that support can look up", async () => {
    const slow = barrier();
    const api = await start({ ...disturbed(sellraze, ANALYZE, slow.wait), timeout: "200ms" });
    const late = await api.analyze();
    expect(outcome(late)).toEqual([503, "analysis_unavailable"]);
    slow.open();
    await api.gate.idle();
    expect((await api.analyze()).status).toBe(200);
    expect(await api.balance()).toBe(99);
    await api.gate.tick();
    expect((await api.gate.ops(`GET /requests/${late.headers["x-request-id"]}`)).json.status).toBe(503);
  });

  test("from 429 rate_limited, after Retry-After", async () => {
    const api = await start({ ...sellraze, plans: { default: { grant: 5, pools: { standard: { limit: 1 } } } } });
    await api.analyze(CAMERA, "earlier");
    const refused = await api.analyze();
    expect(outcome(refused)).toEqual([429, "rate_limited"]);
    api.clock.advance(refused.headers["retry-after"] * 1000);
    expect(outcome(await api.analyze())).toEqual([200, 1]);
  });

  test("from 503 rate_limit_unavailable, which runs nothing", async () => {
    const api = await start(sellraze, await redisDown());
    const refused = await api.analyze();
    expect([...outcome(refused), refused.headers["retry-after"]]).toEqual([503, "rate_limit_unavailable", "1"]);

    const healthy = await host(sellraze, { ...api.gate.shared, redisUrl: null });
    expect(outcome(await healthy.anonymous(ANALYZE, { key: KEY, body: CAMERA, headers: api.headers }))).toEqual([
      200, 1,
    ]);
  });
});

describe("a known failure", () => {
  test("is 502 analysis_failed, then 409 previous_request_failed, with no charge until a new key succeeds", async () => {
    const api = await start();
    expect(outcome(await api.analyze(MYSTERY))).toEqual([502, "analysis_failed"]);
    expect(outcome(await api.analyze(MYSTERY))).toEqual([409, "previous_request_failed"]);
    expect(outcome(await api.analyze(CAMERA))).toEqual([409, "idempotency_conflict"]);
    expect(await api.row()).toMatchObject({ balance: 100, reserved: 0 });
    expect(outcome(await api.analyze(CAMERA, "new"))).toEqual([200, 1]);
    expect(await api.balance()).toBe(99);
  });

  test("is also what a handler's exception becomes, even on a retrySafe route", async () => {
    const api = await start(disturbed(sellraze, ANALYZE, () => Promise.reject(new Error("secret cause"))));
    const failed = await api.analyze();
    expect(outcome(failed)).toEqual([502, "analysis_failed"]);
    expect(failed.text).not.toContain("secret cause");
    expect(outcome(await api.analyze())).toEqual([409, "previous_request_failed"]);
  });
});

test("the example's result follows from the hint, the images' names and the currency", async () => {
  const api = await start();
  expect((await api.analyze()).json).toMatchObject({ item: "camera", condition: "good", pricing: { estimate: 247.5 } });
  const body = { images: ["https://example.com/worn%20sneakers.jpg"], currency: "eur" };
  expect((await api.analyze(body, "other")).json).toMatchObject({
    item: "sneakers",
    condition: "fair",
    pricing: { currency: "EUR", estimate: 37.8 },
    note: expect.stringContaining("sample calculation"),
  });
});
