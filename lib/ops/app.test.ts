import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { connect } from "../../db/connection.ts";
import { StoreError } from "../store/protocol.ts";
import { DATABASES, startGate } from "../testing/gate.ts";
import { csvLine } from "./csv.ts";

const shop = { routes: { "POST /orders/:id": { handler: () => ({ status: 201, body: {} }) } } };
const fieldOf = ({ status, json }) => [status, json.fields?.[0].field];

test("JSON is taken under any client's default content type, and with a BOM", async () => {
  const { ops } = await startGate(shop);
  for (const type of ["application/x-www-form-urlencoded", "text/plain;charset=UTF-8", "Application/JSON"]) {
    const answer = await ops("POST /customers", {
      body: '\ufeff{\r\n"name": "Zoë"}',
      headers: { "content-type": type },
    });
    expect(answer).toMatchObject({ status: 201, json: { name: "Zoë" } });
  }
});

test("an imported secret works, be it short or as long as a signed token", async () => {
  const { ops, call, customer } = await startGate(shop);
  const { id } = await customer();
  for (const secret of ["sixteen-letters!", "eyJ.".repeat(300)]) {
    expect((await ops(`POST /customers/${id}/api-keys`, { body: { secret } })).json.secret).toBe(secret);
    expect((await call("POST /orders/1", { headers: { authorization: `Bearer ${secret}` } })).status).toBe(201);
  }
});

test("a month long before the first customer has no statements", async () => {
  const { ops, customer } = await startGate(shop);
  await customer();
  expect(await ops("GET /statements?month=1999-01")).toMatchObject({ status: 200, json: { data: [] } });
});

test("bad input is refused by name, in the standard contract's envelope", async () => {
  const { ops } = await startGate(shop);
  const post = async (body) => fieldOf(await ops("POST /customers", { body }));
  expect(await post("{")).toEqual([400, "body"]);
  expect(await post("[]")).toEqual([400, "body"]);
  expect(await post("[".repeat(10_000))).toEqual([400, "body"]);
  expect(await post({})).toEqual([400, "name"]);
  expect(await post({ name: "a\0b" })).toEqual([400, "name"]);
  expect(await post({ name: "\ud800" })).toEqual([400, "name"]);
  expect(await post({ name: "a", api: "nope" })).toEqual([400, "api"]);
  expect(await post({ name: "x".repeat(2 ** 20) })).toEqual([413, undefined]);
  expect((await ops("POST /session", { body: { email: "x".repeat(20_000) } })).status).toBe(413);
  for (const query of [
    "limit=0",
    "limit=201",
    "limit=1.5",
    "cursor=abc",
    "q=%00",
    "q=a&q=b",
    "disabled=maybe",
    "x=1",
  ]) {
    expect(fieldOf(await ops(`GET /customers?${query}`))).toEqual([400, query.split("=")[0]]);
  }
  expect(fieldOf(await ops("GET /audit?since=2027-02-30"))).toEqual([400, "since"]);
  expect(fieldOf(await ops("GET /customers/%00"))).toEqual([400, "id"]);

  const { headers, json } = await ops("GET /nothing");
  expect(headers["content-type"]).toBe("application/problem+json");
  expect(json).toMatchObject({ status: 404, code: "not_found", request_id: headers["x-request-id"], retriable: false });
});

test("a bearer token that is mostly spaces is refused without holding up the node", async () => {
  const { call } = await startGate({ routes: { "GET /": { handler: () => ({}) } } });
  const headers = { authorization: `Bearer a${" ".repeat(1_000_000)}b` };
  expect((await call("GET /api/ops/v1/customers", { headers })).status).toBe(401);
});

test("text that a spreadsheet would run stays text, and numbers stay numbers", () => {
  expect(csvLine(["=1+1", " @x", "-2", -2, 'a "b"', "a\nb", null])).toBe(`'=1+1,' @x,'-2,-2,"a ""b""","a\nb",\r\n`);
});

describe.each(DATABASES)("on %s", (database) => {
  test("a list gives each row once while more arrive, and its cursor fits no other list", async () => {
    const { ops, customer } = await startGate(shop, { database });
    const ids = [];
    for (let i = 0; i < 5; i++) ids.unshift((await customer()).id);
    const seen = [];
    for (let page = { has_more: true, next_cursor: "" }; page.has_more; await customer()) {
      page = (await ops(`GET /customers?limit=2&cursor=${page.next_cursor}`)).json;
      seen.push(...page.data.map(({ id }) => id));
      if (page.has_more) expect((await ops(`GET /audit?cursor=${page.next_cursor}`)).status).toBe(400);
    }
    expect(seen).toEqual(ids);
  });

  test("CSV has every row of a list that is longer than a page", async () => {
    const { ops, customer } = await startGate({ routes: { "GET /": { price: 1, handler: () => ({}) } } }, { database });
    const { id, call } = await customer({ balance: 2000 });
    await Promise.all(Array.from({ length: 1001 }, () => call("GET /")));
    const { text, headers } = await ops(`GET /customers/${id}/ledger?format=csv&kind=charge`);
    expect(headers["content-disposition"]).toBe(`attachment; filename="ledger-${id}.csv"`);
    expect(new Set(text.trim().split("\r\n")).size).toBe(1002);
  }, 30_000);

  test("an idempotency key is its actor's own, is not used up by a refusal, and is free after a day", async () => {
    const { ops, clock, tick } = await startGate(shop, { database });
    const { secret } = (await ops("POST /tokens", { body: { name: "CI", role: "operator" } })).json;
    const create = (body, headers) => ops("POST /customers", { key: "k", body, headers });
    await ops("POST /customers", { body: { name: "A", external_id: "taken" } });
    expect((await create({ name: "B", external_id: "taken" })).status).toBe(409);

    const first = await create({ name: "B", plan: "default" });
    expect((await create({ plan: "default", name: "B" })).headers["original-request"]).toBe(
      first.headers["x-request-id"],
    );
    expect((await ops("POST /tokens", { key: "k", body: { name: "B", role: "admin" } })).status).toBe(422);
    expect((await create({ name: "C" }, { authorization: `Bearer ${secret}` })).status).toBe(201);
    clock.advance("24h");
    expect((await create({ name: "D" })).status).toBe(201);
    await tick();
    expect((await create({ name: "E" })).status).toBe(422);
    expect((await ops("GET /audit?action=customer.create")).json.data).toHaveLength(4);
  });

  test("if the audit row cannot be written, neither the change nor its key is", async () => {
    const { ops, runtime } = await startGate(shop, { database });
    const connection = await connect(runtime.location, "write");
    async function rename(from, to) {
      await connection.begin();
      await connection.execute(`alter table ${from} rename to ${to}`, []);
      await connection.commit();
    }
    const create = () => ops("POST /customers", { key: "k", body: { name: "A" } });
    await rename("audit", "away");
    expect((await create()).status).toBe(503);
    await rename("away", "audit");
    await connection.close();

    expect((await ops("GET /customers")).json.data).toEqual([]);
    expect((await create()).headers["idempotent-replayed"]).toBeUndefined();
  });
});

test("no secret reaches the store, the audit log or the log", async () => {
  const { ops, customer, shared, logs, close } = await startGate(shop);
  const { id } = await customer();
  const [password, imported] = ["a password to look for", "an-imported-secret-to-look-for"];
  const write = async (line, body) => (await ops(line, { key: JSON.stringify([line, Object.keys(body)]), body })).json;
  await write("POST /users", { email: "a@example.com", password, role: "admin" });
  const session = await ops("POST /session", { body: { email: "a@example.com", password } });
  const secrets = [
    password,
    session.headers["set-cookie"].split(/[=;]/)[1],
    (await write("POST /tokens", { name: "CI", role: "admin" })).secret,
    (await write(`POST /customers/${id}/api-keys`, {})).secret,
    (await write(`POST /customers/${id}/api-keys`, { secret: imported })).secret,
  ];
  const audit = (await ops("GET /audit")).text;
  await close();

  const files = readdirSync(shared.data).map((name) => readFileSync(join(shared.data, name), "latin1"));
  const everything = [audit, JSON.stringify(logs), ...files].join();
  expect(files.join()).toContain("a@example.com");
  for (const secret of secrets) expect(everything.includes(secret), secret).toBe(false);
  expect(secrets).not.toContain(undefined);
});

test("health needs no credential, and says why a node should get no traffic", async () => {
  const { call, runtime } = await startGate(shop);
  const health = async () => (await call("GET /api/ops/health")).json;
  expect(await call("GET /api/ops/health")).toMatchObject({ status: 200, json: { ok: true, counters: "local" } });

  const pulse = vi.spyOn(runtime.store.read, "pulse");
  pulse.mockRejectedValueOnce(new StoreError("postgres://user:password@host"));
  expect(await call("GET /api/ops/health")).toMatchObject({
    status: 503,
    json: { reason: "The store cannot be reached." },
  });
  pulse.mockResolvedValueOnce({ revision: "", edits: null, time: Date.now() + 60_000 });
  expect((await health()).reason).toContain("clock");
  pulse.mockReturnValueOnce(new Promise(() => {}));
  expect((await health()).reason).toBe("The store does not answer.");
  runtime.stopping = true;
  expect((await health()).reason).toBe("This node is stopping.");
});

test("metrics count each call once, under the route's name and never a caller's text", async () => {
  const { ops, call, customer } = await startGate(shop);
  const caller = await customer();
  for (const _ of [1, 2, 3]) await caller.call("POST /orders/private-id", { key: "k" });
  await call("GET /private-path");
  await ops("GET /metrics");

  const { text, headers } = await ops("GET /metrics");
  const route = 'api="shop",route="POST /orders/:id"';
  expect(headers["content-type"]).toContain("text/plain");
  expect(text).toContain(`oncegate_requests_total{${route},outcome="replayed",status="201"} 2\n`);
  expect(text).toContain(`oncegate_request_duration_seconds_bucket{${route},le="+Inf"} 3\n`);
  expect(text).toContain('oncegate_queue_age_seconds{api="shop"} 0\n');
  expect(text).toContain('oncegate_counters_status{status="local"} 1\n');
  expect(text).not.toMatch(/private|cus_/);
});
