// Short versions of the cases of `npm run bench -- neighbours`, which count bytes and calls where that measures time.
// The others are beside their code: unknown-callers, budget, lanes, bodies, overview, and the workers' shares.
import { readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { MIB } from "../lib/base/util/units.ts";
import { RESOURCES } from "../lib/runtime/shares/resources.ts";
import { latch, sendJson, startBackend, tally, times } from "../lib/testing/http.ts";
import { head, openSocket } from "./support/raw.ts";
import { createDatabase } from "./support/services.ts";
import { startServer } from "./support/test-server.ts";

const LARGE = Buffer.alloc(8 * MIB, "x");
const EMBEDDINGS = { data: Array(100).fill({ embedding: Array(1536).fill(0.125) }), usage: { prompt_tokens: 7 } };
const ROUTES = ["forwarded", "priced", "handler"];
const PATIENCE = { timeout: 60_000, interval: 20 };
const arrayOf = (item, count) => Buffer.from(`[${`${item},`.repeat(count - 1)}${item}]`);

const config = (upstream) => `
  const handler = async ({ params, body }) => {
    if (params.how === "slow") await fetch("${upstream}/slow");
    return { body: params.how === "large" ? Buffer.alloc(${LARGE.length}, 1) : body?.length };
  };
  export default { apis: [
    { name: "default", mount: "/", upstream: "${upstream}", routes: {
      "POST /forwarded/:how": { price: 1 },
      "POST /priced/:how": { price: ({ body }) => (body === null ? 2 : 1) },
      "POST /handler/:how": { price: 1, handler },
      "POST /metered/:how": { meter: { read: "openai", rates: { input: 1, output: 0 }, estimate: { input: 5 } } },
      "POST /public": { public: true },
      "POST /jobs/:how": { job: { type: "t", backoff: [] } },
    } },
  ] };`;

/** A server whose heap could not hold one large tree. Calls to …/slow wait for `go`. */
async function start(database = "sqlite") {
  const go = latch();
  const backend = await startBackend(async ({ url }, response) => {
    if (url.endsWith("/slow")) await go;
    if (url.endsWith("/embeddings")) sendJson(response, 200, EMBEDDINGS);
    else if (url.endsWith("/large")) response.end(LARGE);
    else sendJson(response, 200, {});
  });
  const server = await startServer({
    config: config(backend.url),
    nodeArgs: ["--max-old-space-size=200"],
    ...(database === "postgres" && { args: ["--single-node"], env: { DATABASE_URL: await createDatabase() } }),
  });
  const [customer, neighbour] = [await server.customer({ credits: 1000 }), await server.customer({ credits: 1000 })];
  let keys = 0;
  const headers = { "content-type": "application/json" };

  return {
    go,
    backend,
    server,
    customer,
    post: (path, body, as = customer) => as.call(`POST ${path}`, { key: `k${keys++}`, body, headers }),
    /** Sends only a head, and reads nothing. */
    open(path, more, method = "POST") {
      const socket = openSocket(server.url);
      socket.write(head(`${method} ${path}`, { "x-api-key": customer.secret, "idempotency-key": keys++, ...more }));
      return socket;
    },
    shareOf: async (owner) =>
      (await server.ops("GET /shares")).json.owners.find((it) => (it.customer_id ?? it.owner) === owner),
    async expectNeighbourServed() {
      const options = { key: `k${keys++}`, body: { note: "x".repeat(40_000) } };
      for (const _ of ["first", "replay"])
        expect((await neighbour.call("POST /forwarded/x", options)).status).toBe(200);
    },
    peakMiB: () =>
      process.platform === "linux" ? /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${server.pid()}/status`))[1] / 1024 : 0,
  };
}

test("a body of a million values is compared off the request thread, and is never built", {
  timeout: 90_000,
}, async () => {
  const { go, server, backend, post, customer, shareOf, expectNeighbourServed, peakMiB } = await start();
  const broke = await server.customer();
  const numbers = arrayOf("1e999", 300_000);
  const refusals = await Promise.all(ROUTES.map((route) => post(`/${route}/x`, numbers, broke)));
  expect(refusals.map(({ status }) => status)).toEqual([402, 413, 413]);
  expect(refusals[1].json.detail).toBe("The body has 300,001 values, and this route's limit is 200,000.");

  const objects = arrayOf("{}", 1_000_000);
  const calls = times(5, () => post("/forwarded/slow", objects));
  await vi.waitUntil(() => backend.runs.length === 5, PATIENCE);
  expect((await shareOf(customer.id)).held.request_memory).toBe(5 * objects.length);
  await expectNeighbourServed();
  go.open();
  expect(tally(await calls)).toEqual({ 200: 5 });

  const { text } = await server.ops("GET /metrics");
  const seconds = (thread) =>
    Number(new RegExp(`seconds_total{api="default",resource="${thread}"} (.+)`).exec(text)[1]);
  expect(seconds("body_thread")).toBeGreaterThan(0);
  expect(peakMiB()).toBeLessThan(500);
});

test.each(["priced", "handler"])(
  "values that a %s route is given count as the memory that they take",
  { timeout: 90_000 },
  async (route) => {
    const { go, server, backend, post, customer, shareOf, expectNeighbourServed } = await start();
    const body = arrayOf("{}", 199_000);
    const calls = Array.from({ length: 20 }, () => post(`/${route}/slow`, body));
    const refused = await Promise.race(calls);
    expect([refused.status, refused.json.share, refused.json.resource]).toEqual([503, "customer", "request_memory"]);
    await vi.waitUntil(async () => (await shareOf(customer.id)).refused + backend.runs.length === 20, PATIENCE);
    expect(backend.runs.length).toBeLessThan(10);
    await expectNeighbourServed();

    go.open();
    const ran = tally(await Promise.all(calls))[200];
    expect((await customer.account()).balance).toBe(1000 - ran);
    const { explanation } = (await server.ops(`GET /requests/${refused.headers["x-request-id"]}`)).json;
    expect(explanation).toContain("The customer's share of the node's memory for request bodies was full.");
  },
);

test.each([
  ["forwarded", "postgres"],
  ["handler", "sqlite"],
])(
  "large answers of a %s route on %s wait for room while earlier ones are unread",
  { timeout: 90_000 },
  async (route, database) => {
    const { open, customer, shareOf, expectNeighbourServed } = await start(database);
    const sockets = Array.from({ length: 16 }, () => open(`/${route}/large`));
    const share = await vi.waitUntil(async () => {
      const now = await shareOf(customer.id);
      return now?.waiting > 0 && now;
    }, PATIENCE);
    expect(share.held.answer_memory).toBeLessThan(0.75 * RESOURCES.answer_memory.capacity);
    await expectNeighbourServed();

    for (const socket of sockets) socket.resume();
    await vi.waitUntil(async () => (await customer.account()).balance === 1000 - 16, PATIENCE);
  },
);

test("polls of a large result that are never read hold no more than a share", { timeout: 90_000 }, async () => {
  const { open, post, customer, shareOf, expectNeighbourServed, peakMiB } = await start();
  const { pathname } = new URL((await post("/jobs/large")).json.poll_url, "http://gate.test");
  await vi.waitUntil(async () => (await customer.call(`GET ${pathname}`)).json.status === "completed", PATIENCE);
  for (let i = 0; i < 100; i++) open(pathname, {}, "GET");
  await vi.waitUntil(async () => (await shareOf(customer.id))?.refused > 0, PATIENCE);
  expect((await shareOf(customer.id)).held.answer_memory).toBeLessThan(0.75 * RESOURCES.answer_memory.capacity);
  await expectNeighbourServed();
  expect(peakMiB()).toBeLessThan(500);
});

test("lengths that are declared and never sent hold nothing", async () => {
  const { open, post, customer, shareOf, expectNeighbourServed } = await start();
  for (let i = 0; i < 20; i++) open(i < 11 ? "/forwarded/x" : "/public", { "content-length": 10 * MIB });
  await vi.waitUntil(async () => (await shareOf("public"))?.held.calls === 9, PATIENCE);
  await vi.waitFor(
    async () => expect((await shareOf(customer.id)).held).toEqual({ calls: 11, request_memory: 0, answer_memory: 0 }),
    PATIENCE,
  );
  await expectNeighbourServed();
  expect((await post("/forwarded/x", arrayOf(`"${"x".repeat(MIB)}"`, 9))).status).toBe(200);
});

test("the body thread works on a large answer's usage, a job's result and a prompt, and each comes out right", async () => {
  const { server, backend, post, customer, expectNeighbourServed } = await start();
  let spent = 0;
  async function expectBodyThreadUsed() {
    const before = spent;
    spent = Number(
      /seconds_total{api="default",resource="body_thread"} (.+)/.exec((await server.ops("GET /metrics")).text)[1],
    );
    expect(spent).toBeGreaterThan(before);
  }

  const answer = await post("/metered/embeddings", {});
  expect([answer.json, answer.headers["x-credits-charged"]]).toEqual([EMBEDDINGS, "7"]);
  await expectBodyThreadUsed();

  const { pathname } = new URL((await post("/jobs/embeddings")).json.poll_url, "http://gate.test");
  await vi.waitFor(
    async () => expect((await customer.call(`GET ${pathname}`)).json.result).toEqual(EMBEDDINGS),
    PATIENCE,
  );
  await expectBodyThreadUsed();

  const prompt = { stream: true, messages: Array(20_000).fill({ role: "user", content: "é" }) };
  await post("/metered/chat", prompt);
  expect(JSON.parse(backend.runs.at(-1).body)).toEqual({ ...prompt, stream_options: { include_usage: true } });
  expect(server.output()).not.toContain("The body thread failed");
  await expectNeighbourServed();
});
