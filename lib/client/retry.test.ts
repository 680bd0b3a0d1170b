import { describe, expect, it } from "vitest";
import { freePort } from "../../e2e/support/services.ts";
import { startGate } from "../testing/gate.ts";
import { sendJson, startBackend } from "../testing/http.ts";
import { createClient } from "./index.ts";
import { DEFAULT_RETRY, retryDelayMs } from "./retry.ts";
import { connect, failureOf, firstOfEach, QUICK } from "./testing/connect.ts";

async function behindGate(respond, { api, ...options } = {}) {
  const backend = await startBackend(respond);
  const gate = await startGate({ upstream: backend.url, ...api });
  return { backend, gate, ...(await connect(gate, options)) };
}

async function direct(respond, options) {
  const backend = await startBackend(respond);
  return { backend, client: createClient({ baseUrl: backend.url, retry: QUICK, ...options }) };
}

describe("behind a gateway", () => {
  it("gives each call one key, and keeps it through the retries", async () => {
    const { client, backend, passages } = await behindGate(undefined, { drop: firstOfEach("POST") });
    const [a, b] = [await client.post("/orders", {}), await client.post("/orders", {})];
    const keys = passages.map(({ headers }) => headers["idempotency-key"]);
    expect(keys).toEqual([a.idempotencyKey, a.idempotencyKey, b.idempotencyKey, b.idempotencyKey]);
    expect([a.data, b.data, backend.runs.length]).toEqual([{ run: 1 }, { run: 2 }, 2]);
  });

  it("replays for a key that the caller kept, whatever its characters", async () => {
    const { client } = await behindGate();
    const order = () => client.post("/orders", {}, { idempotencyKey: "注文 №1" });
    expect(await order()).toMatchObject({ replayed: false, data: { run: 1 } });
    expect(await order()).toMatchObject({ replayed: true, data: { run: 1 }, idempotencyKey: "注文 №1" });
  });

  it("repeats a lost PUT only once it is told that keys cover it", async () => {
    const { client, backend } = await behindGate(undefined, { drop: firstOfEach("PUT") });
    expect(await failureOf(client.put("/a", {}))).toMatchObject({ kind: "network_error", attempts: 1 });
    expect(await client.put("/b", {}, { keyed: true })).toMatchObject({ replayed: true });
    expect(backend.runs.map(({ url }) => url)).toEqual(["/a", "/b"]);

    const told = await behindGate(undefined, { drop: firstOfEach("PUT", "POST"), keyedMethods: ["post", "put"] });
    expect(await told.client.put("/a", {})).toMatchObject({ replayed: true });
    expect(await failureOf(told.client.post("/public", {}, { keyed: false }))).toMatchObject({ attempts: 1 });
  });

  it("stops at a held key, and at a stored 500", async () => {
    const { client, backend } = await behindGate((request, response) =>
      request.url === "/cut" ? response.destroy() : sendJson(response, 500, { message: "Out of ink" }),
    );
    const cut = await failureOf(client.post("/cut", {}));
    expect(cut).toMatchObject({ kind: "upstream_failed", retriable: false, attempts: 1 });
    const again = await failureOf(client.post("/cut", {}, { idempotencyKey: cut.idempotencyKey }));
    expect(again).toMatchObject({ kind: "outcome_unknown", attempts: 1 });
    const stored = await failureOf(client.post("/print", {}));
    expect(stored).toMatchObject({ kind: "http_error", status: 500, message: "Out of ink", attempts: 1 });
    expect(backend.runs).toHaveLength(2);
  });

  it("outlasts a slow first attempt, and gets its answer", async () => {
    const { promise: finished, resolve } = resolvers();
    const kinds = [];
    const onRetry = ({ error }) => {
      if (kinds.push(error.kind) && error.kind === "request_in_progress") resolve();
    };
    const respond = (_, response) => finished.then(() => sendJson(response, 201, "done"));
    const { client, backend } = await behindGate(respond, { timeoutMs: 500, onRetry });
    expect(await client.post("/slow", {})).toMatchObject({ data: "done", replayed: true });
    expect(kinds).toContain("timeout");
    expect(backend.runs).toHaveLength(1);
  });

  it.each([
    ["with", "standard"],
    ["without", { extends: "standard", headers: { shouldRetry: [] } }],
  ])("waits out a rate limit on any method, %s X-Should-Retry", async (_, contract) => {
    const plans = { free: { pools: { standard: { limit: 1, window: "1s" } } } };
    const { client, gate } = await behindGate(undefined, { api: { plans, contract } });
    await client.delete("/a");
    const began = performance.now();
    const result = await client.delete("/b", { onRetry: () => gate.clock.advance("5s") });
    expect(result.attempts).toBe(2);
    expect(performance.now() - began).toBeGreaterThan(990);
  });
});

describe("with no gateway's advice", () => {
  it.each([
    ["POST", 502, {}, 8],
    ["GET", 500, {}, 8],
    ["PATCH", 502, {}, 1],
    ["PATCH", 503, {}, 1],
    ["PATCH", 503, { "retry-after": "0" }, 8],
    ["PATCH", 429, {}, 8],
    ["POST", 409, {}, 1],
    ["POST", 501, {}, 1],
    ["POST", 500, { "idempotent-replayed": "true" }, 1],
    ["POST", 429, { "retry-after": "3600" }, 1],
  ])("a %s answered %i %j is sent %i times", async (method, status, headers, times) => {
    const { client, backend } = await direct((_, response) => response.writeHead(status, headers).end("<html>"));
    expect(await failureOf(client.request(method, "/"))).toMatchObject({ kind: "http_error", status, attempts: times });
    expect(backend.runs).toHaveLength(times);
  });

  it("reads a Retry-After date by the server's clock", async () => {
    const headers = { date: "Mon, 01 Jan 2001 00:00:00 GMT", "retry-after": "Mon, 01 Jan 2001 00:10:00 GMT" };
    const { client } = await direct((_, response) => response.writeHead(503, headers).end());
    expect(await failureOf(client.get("/"))).toMatchObject({ retryAfterMs: 600_000, retriable: true, attempts: 1 });
  });

  it("retries a success whose body was cut", async () => {
    const { client } = await direct((request, response) => {
      if (request.number > 1) return sendJson(response, 200, "whole");
      response.writeHead(200, { "content-length": 100 }).write("part", () => response.destroy());
    });
    expect(await client.post("/", {})).toMatchObject({ data: "whole", attempts: 2 });
  });

  it("retries any method while the connection is refused", async () => {
    const client = createClient({ baseUrl: `http://127.0.0.1:${await freePort()}`, retry: { ...QUICK, attempts: 3 } });
    const error = await failureOf(client.patch("/", {}));
    expect(error).toMatchObject({ kind: "network_error", attempts: 3, retriable: true });
    expect(error.message).toContain("ECONNREFUSED");
  });
});

it("aborts before a call, during it and between attempts, and still gives the key", async () => {
  const [during, between] = [new AbortController(), new AbortController()];
  const { client, backend } = await direct((request, response) =>
    request.url === "/hang" ? during.abort() : response.writeHead(429, { "retry-after": "100" }).end(),
  );
  const errors = [
    await failureOf(client.post("/", {}, { signal: AbortSignal.abort("early") })),
    await failureOf(client.post("/hang", {}, { signal: during.signal })),
    await failureOf(client.post("/", {}, { signal: between.signal, onRetry: () => setTimeout(() => between.abort()) })),
  ];
  expect(errors).toMatchObject([0, 1, 1].map((attempts) => ({ kind: "aborted", attempts })));
  expect(errors[0].cause).toBe("early");
  expect(errors[1].idempotencyKey).toBe(backend.runs[0].headers["idempotency-key"]);
});

it("backs off with jitter, within bounds, and never for less than it was asked", () => {
  const delays = (attempt, askedMs) => Array.from({ length: 200 }, () => retryDelayMs(DEFAULT_RETRY, attempt, askedMs));
  for (const [attempt, askedMs, min, max] of [
    [1, null, 250, 500],
    [3, null, 1000, 2000],
    [7, null, 15_000, 30_000],
    [1, 60_000, 60_000, 60_500],
  ]) {
    const found = delays(attempt, askedMs);
    expect(found.filter((ms) => ms < min || ms > max)).toEqual([]);
    expect(new Set(found).size).toBeGreaterThan(20);
  }
  expect(retryDelayMs(DEFAULT_RETRY, 8, null)).toBeNull();
});

function resolvers() {
  let resolve;
  const promise = new Promise((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}
