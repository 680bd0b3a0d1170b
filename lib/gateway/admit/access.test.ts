import { describe, expect, test } from "vitest";
import { DATABASES, startGate, startShop } from "../../testing/gate.ts";
import { sendJson, startBackend, tally, times } from "../../testing/http.ts";

describe("API keys", () => {
  test("work in either header, and stay out of the upstream's sight", async () => {
    const { backend, gate, secret, id } = await startShop(undefined, {
      routes: { "GET /x": {}, "GET /open": { public: true } },
    });
    await gate.call("GET /x", { headers: { authorization: `bearer  ${secret}` } });
    await gate.call("GET /x", { headers: { "x-api-key": secret, authorization: "Bearer the-backend's-own" } });
    await gate.call("GET /open", { headers: { authorization: `Bearer ${secret}`, "x-api-key": secret } });
    expect(JSON.stringify(backend.runs)).not.toContain(secret);
    expect(backend.runs.map(({ headers }) => [headers["oncegate-customer"], headers.authorization])).toEqual([
      [id, undefined],
      [id, "Bearer the-backend's-own"],
      [undefined, undefined],
    ]);
  });

  test("belong to one API, and a 401 has a request ID of our own but no limit headers", async () => {
    const api = { upstream: "http://127.0.0.1:1", plans: { free: { pools: { standard: { limit: 5 } } } } };
    const gate = await startGate({
      apis: [
        { name: "a", ...api },
        { name: "b", ...api },
      ],
    });
    const { headers } = await gate.customer({ api: "a" });
    const answer = await gate.call("GET /api/b/x", { headers: { ...headers, "x-request-id": "mine" } });
    expect(answer).toMatchObject({ status: 401, json: { type: "http://gate.test/reference/b#unauthorized" } });
    expect(answer.headers["x-request-id"]).toMatch(/^req_/);
    expect(answer.headers["x-ratelimit-limit"]).toBeUndefined();
    expect(await gate.call("GET /nowhere")).toMatchObject({
      status: 404,
      json: { request_id: expect.stringMatching(/^req_/) },
    });
  });
});

describe("authenticate", () => {
  const plans = { free: { grant: 5 }, pro: {} };
  const routes = {
    "POST /me": { price: 1, handler: ({ customer, operationId }) => ({ body: { ...customer, operationId } }) },
  };
  const authenticate = (request) => JSON.parse(request.headers.get("x-who"));
  const as = (gate, who, key) => gate.call("POST /me", { key, headers: { "x-who": JSON.stringify(who) } });

  test.each(DATABASES)("on %s, makes a customer once, however many nodes see it first", async (database) => {
    const a = await startGate({ plans, routes, authenticate }, { database });
    const b = await startGate({ plans, routes, authenticate }, a.shared);
    const answers = await times(10, (i) => as(i % 2 ? a : b, { customer: 42 }));
    expect(tally(answers)).toEqual({ 200: 5, 402: 5 });
    expect(answers.find(({ status }) => status === 200).json).toMatchObject({ externalId: "42", plan: "free" });
  });

  test("gives each user keys of their own, and follows a change of plan", async () => {
    const gate = await startGate({ plans, routes, authenticate });
    const [ann, bob] = [
      await as(gate, { customer: "c", user: "ann" }, "k"),
      await as(gate, { customer: "c", user: "bob" }, "k"),
    ];
    expect(bob.json).toMatchObject({ id: ann.json.id, user: "bob" });
    expect((await as(gate, { customer: "c", user: "ann" }, "k")).json.operationId).toBe(ann.json.operationId);
    expect((await as(gate, { customer: "c", plan: "pro" })).json).toMatchObject({ id: ann.json.id, plan: "pro" });
  });

  test("refuses on null, and is unavailable when it fails or talks nonsense", async () => {
    const gate = await startGate({ plans, routes, authenticate });
    const answers = await Promise.all(
      [null, undefined, {}, { customer: "c", plan: "gold" }].map((who) => as(gate, who)),
    );
    expect(answers.map(({ status }) => status)).toEqual([401, 503, 503, 503]);
  });

  test("may be a URL, asked once for many calls, and credentials then reach the upstream", async () => {
    const service = await startBackend(({ headers }, response) =>
      sendJson(response, headers.authorization === "Basic ok" ? 200 : 401, { customer: "città" }),
    );
    const { backend, gate } = await startShop(undefined, { authenticate: service.url });
    await times(5, () => gate.call("GET /x", { headers: { authorization: "Basic ok" } }));
    expect((await gate.call("GET /x", { headers: { authorization: "Basic no" } })).status).toBe(401);
    expect(service.runs).toHaveLength(2);
    expect(backend.runs[4].headers).toMatchObject({ authorization: "Basic ok", "oncegate-external-id": "citt%C3%A0" });
  });
});

describe.each([false, true])("limits, with Redis: %s", (redis) => {
  const plans = { free: { pools: { standard: { limit: 2 }, write: { limit: 5, burst: 3 } } } };
  const routes = { "GET /x": {}, "POST /x": {} };

  test("every call by a known caller counts, and waiting as long as Retry-After says is enough", async () => {
    const { gate, call } = await startShop(undefined, { plans, routes }, { redis });
    expect((await call("GET /missing")).headers).toMatchObject({
      "x-ratelimit-limit": "2",
      "x-ratelimit-remaining": "1",
      "x-ratelimit-pool": "standard",
      "ratelimit-policy": '"standard";q=2;w=60',
      ratelimit: expect.stringMatching(/^"standard";r=1;t=6[01]$/),
    });
    gate.clock.advance(10_500);
    await call("GET /x");
    const refusal = await call("GET /x");
    expect(refusal).toMatchObject({ status: 429, json: { code: "rate_limited", pool: "standard", limit: 2 } });
    gate.clock.advance(refusal.headers["retry-after"] * 1000);
    expect((await call("GET /x")).status).toBe(201);
  });

  test("a burst refusal leaves the minute's budget and the key untouched", async () => {
    const { gate, call } = await startShop(undefined, { plans, routes }, { redis });
    expect(tally(await times(10, () => call("POST /x")))).toEqual({ 201: 3, 429: 7 });
    expect((await call("POST /x", { key: "k" })).headers).toMatchObject({
      "retry-after": "1",
      "x-ratelimit-remaining": "2",
    });
    gate.clock.advance("1s");
    expect((await call("POST /x", { key: "k" })).status).toBe(201);
  });
});

describe("CORS", () => {
  const origin = "https://app.example";
  const preflight = {
    headers: { origin, "access-control-request-method": "POST", "access-control-request-headers": "idempotency-key" },
  };

  test("a preflight is free, and an allowed origin can read an error and its headers", async () => {
    const plans = { free: { pools: { standard: { limit: 0 } } } };
    const { gate, call } = await startShop(undefined, { plans, cors: [`${origin}/`] });
    expect(await gate.call("OPTIONS /x", preflight)).toMatchObject({
      status: 204,
      headers: { "access-control-allow-origin": origin, "access-control-allow-headers": "idempotency-key" },
    });
    const { status, headers } = await call("POST /x", { headers: { origin } });
    expect([status, headers["access-control-allow-origin"], headers.vary]).toEqual([
      429,
      origin,
      "authorization, x-api-key, Origin",
    ]);
    expect(headers["access-control-expose-headers"].split(", ")).toEqual(
      expect.arrayContaining(["retry-after", "x-request-id"]),
    );
    const foreign = await call("POST /x", { headers: { origin: "https://other.example" } });
    expect(foreign.headers["access-control-allow-origin"]).toBeUndefined();
  });

  test("without the option, the upstream gets a preflight with no body, and only its CORS headers come back", async () => {
    const respond = (_, response) =>
      sendJson(response, 200, { secret: 1 }, { "access-control-allow-origin": "*", "x-own": "v" });
    const { backend, gate } = await startShop(respond);
    const { status, text, headers } = await gate.call("OPTIONS /x", { ...preflight, body: "free work" });
    expect([status, text, headers["access-control-allow-origin"], headers["x-own"]]).toEqual([200, "", "*", undefined]);
    expect(backend.runs[0].body).toHaveLength(0);
  });
});
