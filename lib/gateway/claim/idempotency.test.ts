import { gzipSync } from "node:zlib";
import { describe, expect, test, vi } from "vitest";
import { sha256 } from "../../base/util/hash.ts";
import { DATABASES, startShop } from "../../testing/gate.ts";
import { latch, sendJson, tally, times } from "../../testing/http.ts";

describe.each(DATABASES)("on %s", (database) => {
  test("a repeated call runs once, is charged once, and replays", async () => {
    const { backend, call, row } = await startShop(
      undefined,
      { routes: { "POST /orders": { price: 10 } } },
      { database },
    );

    const first = await call("POST /orders", { key: "k", body: { a: 1, b: 2 } });
    const again = await call("POST /orders", { key: "k", body: { b: 2, a: 1 } });
    const other = await call("POST /orders", { key: "k", body: { b: 3, a: 1 } });

    expect(first).toMatchObject({ status: 201, json: { run: 1 }, headers: { "x-credits-charged": "10" } });
    expect(again).toMatchObject({ status: 201, json: { run: 1 } });
    expect(again.headers).toMatchObject({
      "x-credits-charged": "0",
      "idempotent-replayed": "true",
      "original-request": first.headers["x-request-id"],
    });
    expect(again.headers["x-request-id"]).not.toBe(first.headers["x-request-id"]);
    expect(other).toMatchObject({ status: 422, json: { code: "idempotency_key_reused", retriable: false } });
    expect(backend.runs).toHaveLength(1);
    expect(await row()).toMatchObject({ balance: 0, reserved: 0 });
  });

  test("of 30 identical calls at once, one runs", async () => {
    const go = latch();
    const { backend, call } = await startShop(
      (_, response) => go.then(() => sendJson(response, 201, {})),
      {},
      { database },
    );
    let refused = 0;
    const answers = await times(30, async () => {
      const answer = await call("POST /orders", { key: "k" });
      if (answer.status === 409 && ++refused === 29) go.open();
      return answer;
    });
    expect(tally(answers)).toEqual({ 201: 1, 409: 29 });
    expect(answers.find(({ status }) => status === 409)).toMatchObject({
      json: { code: "request_in_progress", retriable: true },
      headers: { "retry-after": "1", "x-should-retry": "true" },
    });
    expect(backend.runs).toHaveLength(1);
  });

  test("all 256 byte values replay as they came, and so does an empty body", async () => {
    const bytes = Buffer.from(Array.from({ length: 256 }, (_, i) => i));
    const respond = ({ url }, response) => {
      if (url === "/bytes") for (const start of [0, 100, 200]) response.write(bytes.subarray(start, start + 100));
      response.end();
    };
    const { call } = await startShop(respond, {}, { database });
    for (const [path, expected] of [
      ["/bytes", bytes],
      ["/empty", Buffer.alloc(0)],
    ]) {
      await call(`POST ${path}`, { key: path });
      const again = await call(`POST ${path}`, { key: path });
      expect(again).toMatchObject({ bytes: expected, headers: { "idempotent-replayed": "true" } });
    }
  });

  test("a key lasts 24 hours from its first use, which retries do not extend", async () => {
    const { gate, call } = await startShop(undefined, {}, { database });
    await call("POST /x", { key: "k" });
    gate.clock.advance(24 * 3600_000 - 1);
    expect((await call("POST /x", { key: "k" })).json.run).toBe(1);
    gate.clock.advance(1);
    expect((await call("POST /other", { key: "k" })).json.run).toBe(2);
    await gate.tick();
    expect((await call("POST /other", { key: "k" })).json.run).toBe(2);
  });
});

test("two customers with the same key each get their own run, under keys that never meet", async () => {
  const { backend, gate, call } = await startShop();
  const second = await gate.customer();
  await call("POST /x", { key: "1" });
  await second.call("POST /x", { key: "1" });
  expect((await call("POST /x", { key: "1" })).json.run).toBe(1);
  expect((await second.call("POST /x", { key: "1" })).json.run).toBe(2);
  const keys = backend.runs.map(({ headers }) => headers["idempotency-key"]);
  expect(keys).toEqual([expect.stringMatching(/^op_/), expect.stringMatching(/^op_/)]);
  expect(keys[0]).not.toBe(keys[1]);
});

test("a key is looked up by the SHA-256 of the key and the customer's ID", async () => {
  const { gate, call, id } = await startShop();
  const claim = vi.spyOn(gate.runtime.store.write, "claim");
  await call("POST /x", { key: "k" });
  expect(claim.mock.calls[0][0].scope).toEqual({ key: "k", hash: sha256(`k:${id}`) });
});

test.each([200, 201, 202, 204, 301, 303, 500])("an answer of %i replays with its status", async (status) => {
  const headers = { location: "/elsewhere", "set-cookie": ["a=1", "b=2"], "x-own": "kept" };
  const { backend, call } = await startShop((_, response) => response.writeHead(status, headers).end());
  const first = await call.raw("POST /x", { key: "k" });
  const again = await call("POST /x", { key: "k" });
  expect(first.headers.getSetCookie()).toEqual(["a=1", "b=2"]);
  expect(again).toMatchObject({ status, headers: { "x-own": "kept", location: "/elsewhere" } });
  expect(again.headers["set-cookie"]).toBeUndefined();
  expect(backend.runs).toHaveLength(1);
});

test("an upstream that compresses unasked is stored and sent plain", async () => {
  const respond = (_, response) => response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync("plain"));
  const { backend, call } = await startShop(respond);
  for (const encoding of ["gzip", "identity"]) {
    const { text, headers } = await call("POST /x", { key: "k", headers: { "accept-encoding": encoding } });
    expect([text, headers["content-encoding"], headers["content-length"]]).toEqual(["plain", undefined, "5"]);
  }
  expect(backend.runs[0].headers["accept-encoding"]).toBe("identity");
});

test("with Prefer: wait, a duplicate gets the first call's answer", async () => {
  const go = latch();
  const { backend, gate, call } = await startShop((_, response) =>
    go.then(() => sendJson(response, 201, { ok: true })),
  );
  const first = call("POST /x", { key: "k" });
  await vi.waitUntil(() => backend.runs.length === 1);
  const claim = vi.spyOn(gate.runtime.store.write, "claim");
  const duplicate = call("POST /x", { key: "k", headers: { prefer: "respond-async, wait=20" } });
  await vi.waitUntil(() => claim.mock.calls.length > 1);
  go.open();
  expect(await duplicate).toMatchObject({
    status: 201,
    json: { ok: true },
    headers: { "idempotent-replayed": "true" },
  });
  expect((await first).status).toBe(201);
});

describe("the key itself", () => {
  test.each([
    ["", 400],
    ['""', 400],
    ["k".repeat(255), 201],
    ["k".repeat(256), 400],
    ["k".repeat(4000), 400],
    [Buffer.from("è".repeat(128)).toString("latin1"), 400],
  ])("%#: is accepted or refused before any charge", async (key, status) => {
    const { call, row } = await startShop(undefined, { routes: { "POST /x": { price: 1 } } });
    const answer = await call("POST /x", { key });
    expect(answer.status).toBe(status);
    if (status === 400) expect(answer.json.code).toBe("idempotency_key_invalid");
    expect((await row()).balance).toBe(status === 400 ? 10 : 9);
  });

  test("means the same quoted or bare", async () => {
    const { call } = await startShop();
    await call("POST /x", { key: '"a\\"b"' });
    expect((await call("POST /x", { key: 'a"b' })).json.run).toBe(1);
  });

  test("is ignored on a GET, unless the route takes one", async () => {
    const { call } = await startShop(undefined, { routes: { "GET /plain": {}, "GET /keyed": { key: "required" } } });
    await call("GET /plain", { key: "k" });
    expect((await call("GET /plain", { key: "k" })).json.run).toBe(2);
    expect((await call("GET /keyed")).json.code).toBe("idempotency_key_required");
    await call("GET /keyed", { key: "k" });
    expect((await call("GET /keyed", { key: "k" })).json.run).toBe(3);
  });
});

describe.each(DATABASES)("once, on %s", (database) => {
  const routes = { "POST /publish/:id": { price: 3, once: (ctx) => ctx.params.id } };

  test("succeeds once per value, under any key or none, for good", async () => {
    const { backend, gate, call, row } = await startShop(undefined, { routes }, { database });
    const racing = await times(10, (i) => call("POST /publish/a", { key: `k${i}`, headers: { prefer: "wait=10" } }));
    expect(racing.map(({ json }) => json.run)).toEqual(Array(10).fill(1));
    gate.clock.advance("400d");
    await gate.tick();
    expect(await call("POST /publish/a")).toMatchObject({
      json: { run: 1 },
      headers: { "idempotent-replayed": "true" },
    });
    expect((await call("POST /publish/b")).json.run).toBe(2);
    expect(backend.runs).toHaveLength(2);
    expect((await row()).balance).toBe(4);
  });

  test("is freed by a refusal, and held by any other ending, past its key's life", async () => {
    const statuses = [422, 500];
    const { backend, gate, call } = await startShop(
      (_, response) => sendJson(response, statuses.shift(), {}),
      { routes },
      { database },
    );
    expect((await call("POST /publish/a", { key: "1" })).status).toBe(422);
    expect((await call("POST /publish/a", { key: "2" })).status).toBe(500);
    gate.clock.advance("3d");
    await gate.tick();
    expect((await call("POST /publish/a", { key: "3" })).json.code).toBe("outcome_unknown");
    expect(backend.runs).toHaveLength(2);
  });

  test("keeps its operation ID when a safe rerun comes under another key", async () => {
    const respond = (request, response) =>
      request.number === 1 ? request.socket.destroy() : sendJson(response, 201, {});
    const safe = { "POST /publish/:id": { ...routes["POST /publish/:id"], retrySafe: true } };
    const { backend, call } = await startShop(respond, { routes: safe }, { database });
    await call("POST /publish/a", { key: "1" });
    expect((await call("POST /publish/a", { key: "2" })).status).toBe(201);
    expect((await call("POST /publish/a", { key: "1" })).headers["idempotent-replayed"]).toBe("true");
    expect(backend.runs[1].headers["idempotency-key"]).toBe(backend.runs[0].headers["idempotency-key"]);
  });
});
