import { readFileSync } from "node:fs";
import { Webhook } from "standardwebhooks";
import { describe, expect, test, vi } from "vitest";
import { ATTENTION_TYPES } from "../domain/attention/types.ts";
import { DATABASES, startGate } from "../testing/gate.ts";
import { startBackend } from "../testing/http.ts";

const secret = `whsec_${Buffer.from("a secret of at least 24 bytes").toString("base64")}`;
const shop = {
  name: "shop",
  mount: "/",
  routes: {
    "POST /stalls": { timeout: "10ms", handler: () => new Promise(() => {}) },
    "POST /orders": { handler: () => ({ status: 201 }) },
  },
};
const down = { type: "upstream.down", api: "shop", subject: "http://127.0.0.1:1" };

/** Nodes on one store, and a receiver that checks each signature and answers with `receiver.status`, if that is set. */
async function start(database, count = 1) {
  const receiver = { status: 204, accepted: [], asked: 0 };
  const { url } = await startBackend((request, response) => {
    receiver.asked++;
    const { "webhook-id": id, "webhook-timestamp": at, "webhook-signature": signature } = request.headers;
    const signed = signature === new Webhook(secret).sign(id, new Date(at * 1000), String(request.body));
    if (receiver.status === 204) receiver.accepted.push({ signed, ...JSON.parse(request.body) });
    if (receiver.status) response.writeHead(receiver.status).end();
  });
  const config = { apis: [shop], alerts: { url, secret } };
  const nodes = [await startGate(config, { database })];
  while (nodes.length < count) nodes.push(await startGate(config, nodes[0].shared));
  async function pass(times = 2) {
    for (let i = 0; i < times; i++) await Promise.all(nodes.map((node) => node.tick().then(node.idle)));
  }
  return { ...nodes[0], nodes, receiver, pass, types: () => receiver.accepted.map(({ type }) => type) };
}

describe.each(DATABASES)("on %s", (database) => {
  test("many held keys on two nodes make one signed alert, and one more when they are resolved", async () => {
    const { customer, ops, receiver, pass, types, clock, idle } = await start(database, 2);
    const { call } = await customer();
    for (const key of ["a", "b", "c"]) await call("POST /stalls", { key });
    await idle();
    await pass();
    expect(receiver.accepted).toMatchObject([
      { signed: true, type: "keys.held", text: expect.stringMatching(/^shop: 3 held idempotency keys\. The work/) },
    ]);

    await call("POST /stalls", { key: "d" });
    await idle();
    clock.advance("1m");
    await pass();
    await ops("POST /idempotency-keys/resolve", { body: { filter: { api: "shop" }, state: "retryable" } });
    await pass();
    expect(types()).toEqual(["keys.held", "keys.held.cleared"]);
  });

  test("a condition that two nodes see clears when the last one stops seeing it, or falls silent", async () => {
    const { nodes, pass, types, clock, ops } = await start(database, 2);
    const [a, b] = nodes;
    for (const { runtime } of nodes) runtime.attention.raise(down);
    await pass();
    a.runtime.attention.clear(down);
    await pass();
    expect((await ops("GET /attention")).json.items).toMatchObject([{ ...down, nodes: [b.runtime.node] }]);

    nodes.pop();
    clock.advance("31s");
    await pass();
    expect(types()).toEqual(["upstream.down", "upstream.down.cleared"]);
  });

  test("a receiver that fails loses nothing, hears everything in order, and is itself on the list", async () => {
    const { runtime, receiver, pass, types, clock, ops } = await start(database);
    receiver.status = 500;
    for (const step of ["raise", "clear", "raise", "clear", "clear", "clear"]) {
      runtime.attention[step](down);
      await pass(1);
      clock.advance("30s");
    }
    const { items } = (await ops("GET /attention")).json;
    expect(items).toMatchObject([{ type: "alerts.failing", detail: "The receiver answered 500." }]);

    receiver.status = 204;
    await pass(5);
    const ofBackend = types().filter((type) => type.startsWith("upstream"));
    expect(ofBackend).toEqual(["upstream.down", "upstream.down.cleared", "upstream.down", "upstream.down.cleared"]);
    expect((await ops("GET /attention")).json.items).toEqual([]);
  });

  test("a receiver that hangs delays no call, and another node sends what a stopped one could not", async () => {
    const { nodes, runtime, receiver, customer, tick, pass, types, clock } = await start(database, 2);
    receiver.status = null;
    runtime.attention.report({ type: "usage.invalid", api: "shop", subject: "POST /orders", detail: "<!channel>" });
    await tick();
    await vi.waitUntil(() => receiver.asked === 1, 10_000);
    expect((await (await customer()).call("POST /orders", { key: "a" })).status).toBe(201);

    for (const attempt of runtime.attempts) attempt.abort("stopping");
    await nodes.shift().close();
    receiver.status = 204;
    clock.advance("30s");
    await pass();
    expect(types()).toEqual(["usage.invalid"]);
    expect(receiver.accepted[0].text).toContain("&lt;!channel&gt;");
  });

  test("an event stays until an operator dismisses it, and a condition cannot be dismissed", async () => {
    const { runtime, pass, types, ops, clock } = await start(database);
    runtime.attention.report({ type: "usage.estimated", api: "shop", subject: "POST /orders" });
    runtime.attention.raise(down);
    clock.advance("1d");
    const [condition, event] = (await ops("GET /attention")).json.items;
    expect((await ops("GET /metrics")).text).toContain('attention_items{type="usage.estimated",severity="warning"} 1');

    expect((await ops(`POST /attention/${condition.id}/dismiss`)).status).toBe(409);
    expect((await ops(`POST /attention/${event.id}/dismiss`)).status).toBe(200);
    expect((await ops(`POST /attention/${event.id}/dismiss`)).status).toBe(404);
    await pass();
    expect(types().sort()).toEqual(["upstream.down", "usage.estimated", "usage.estimated.cleared"]);
    expect((await ops("GET /audit?action=attention.dismiss")).json.data).toMatchObject([{ target: event.id }]);
    expect((await ops("GET /metrics")).text).toContain('attention_items{type="usage.estimated",severity="warning"} 0');
  });
});

test("the runbook says what to do about every type", () => {
  const runbook = readFileSync(new URL("../../docs/runbook.md", import.meta.url), "utf8");
  expect(ATTENTION_TYPES.filter((type) => !runbook.includes(`\`${type}\``))).toEqual([]);
});
