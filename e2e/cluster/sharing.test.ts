import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { closeNodes, clusterEnv, customerOf, eventually, launchBackend, launchNodes, tally } from "./cluster.ts";

let backend;
let nodes;
beforeAll(async () => {
  backend = await launchBackend();
  const env = await clusterEnv();
  nodes = await launchNodes(backend.url, [{ env }, { env }]);
});
afterAll(() => closeNodes(nodes).then(backend.close));

const overBoth = (count, { on }, send) => Promise.all(Array.from({ length: count }, (_, i) => send(on[i % 2], i)));

test("four nodes that start together on an empty database all come up, on one set of tables", async () => {
  const env = await clusterEnv();
  const four = await launchNodes(backend.url, Array(4).fill({ env }));
  onTestFinished(() => closeNodes(four));
  const customer = await customerOf(four, backend, { credits: 1 });

  for (const call of customer.on) expect((await call("POST /orders", { key: "k" })).status).toBe(201);
  expect(customer.runs()).toHaveLength(1);
});

test("200 concurrent duplicates run once and are charged once", async () => {
  const customer = await customerOf(nodes, backend, { credits: 5 });
  const answers = await overBoth(200, customer, (call) => call("POST /orders", { key: "k", body: { a: 1 } }));

  const successes = answers.filter(({ status }) => status === 201);
  expect(new Set(successes.map(({ text }) => text)).size).toBe(1);
  expect(successes.filter(({ headers }) => headers["idempotent-replayed"] !== "true")).toHaveLength(1);
  expect(answers.filter(({ json }) => json.code === "request_in_progress")).toHaveLength(200 - successes.length);
  expect(customer.runs()).toHaveLength(1);
  expect(await customer.account()).toMatchObject({ balance: 4, reserved: 0 });
});

test("a limit of 50 admits exactly 50", async () => {
  const customer = await customerOf(nodes, backend, { plan: "fifty" });

  expect(tally(await overBoth(200, customer, (call) => call("GET /ping")))).toEqual({ 201: 50, 429: 150 });
  expect(customer.runs()).toHaveLength(50);
  for (const node of nodes) {
    expect((await node.ops(`GET /usage?customer=${customer.id}`)).json.data).toMatchObject([{ limit: 50, used: 50 }]);
  }
});

test("a balance of 10 buys exactly 10", async () => {
  const customer = await customerOf(nodes, backend, { credits: 10 });
  const answers = await overBoth(100, customer, (call, i) => call("POST /orders", { key: `k${i}` }));

  expect(tally(answers)).toEqual({ 201: 10, 402: 90 });
  expect(customer.runs()).toHaveLength(10);
  expect(await customer.account()).toMatchObject({ balance: 0, reserved: 0 });
});

test("a charge that is refunded on both nodes at once is refunded once", async () => {
  const customer = await customerOf(nodes, backend, { credits: 1 });
  await customer.call("POST /orders", { key: "k" });
  const refund = `POST /operations/${customer.runs()[0].headers["idempotency-key"]}/refund`;

  const answers = await overBoth(10, { on: nodes }, (node) => node.ops(refund, { body: { note: "Twice" } }));
  expect(tally(answers)).toEqual({ 201: 1, 409: 9 });
  expect(await customer.account()).toMatchObject({ balance: 1 });
});

test("an API key revoked and limits edited on one node hold on the other within a second", async () => {
  const revoked = await customerOf(nodes, backend);
  const overridden = await customerOf(nodes, backend);
  const onPlan = await customerOf(nodes, backend, { plan: "edited" });
  const ping = ({ on }) => on[1]("GET /ping");
  for (const customer of [revoked, overridden, onPlan]) expect((await ping(customer)).status).toBe(201);

  await nodes[0].ops(`DELETE /api-keys/${revoked.apiKeyId}`);
  await nodes[0].ops(`PATCH /customers/${overridden.id}`, { body: { pools: { standard: { limit: 7 } } } });
  await nodes[0].ops("PUT /plans/default/edited/pools/standard", { body: { limit: 1 } });
  // The second is the promise itself.
  await sleep(1000);

  expect((await ping(revoked)).status).toBe(401);
  expect((await ping(overridden)).headers["x-ratelimit-limit"]).toBe("7");
  expect(await ping(onPlan)).toMatchObject({ status: 429, headers: { "x-ratelimit-limit": "1" } });
});

test("both nodes take jobs, and each attempt runs on one of them", async () => {
  const customer = await customerOf(nodes, backend, { credits: 100 });
  const accepted = await overBoth(60, customer, (call, i) => call("POST /payouts?hold", { key: `k${i}` }));

  // A node has four workers, so a fifth run under way must be the other's.
  const firstFive = [];
  while (firstFive.length < 5) firstFive.push(await backend.nextHeld());
  for (let left = 60; left > 0; left--) (firstFive.pop() ?? (await backend.nextHeld()))();

  await eventually(async () => expect(await customer.account()).toMatchObject({ balance: 40, reserved: 0 }));
  for (const { json } of accepted) {
    expect((await customer.call(`GET ${json.poll_url}`)).json).toMatchObject({ status: "completed", attempts: 1 });
  }
  expect(customer.runs()).toHaveLength(60);
  expect(new Set(customer.runs().map(({ headers }) => headers["idempotency-key"])).size).toBe(60);
});
