import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { startDatabaseProxy } from "../support/database-proxy.ts";
import {
  closeNodes,
  clusterEnv,
  customerOf,
  eventually,
  healthOf,
  LEASE_MS,
  launchBackend,
  launchNodes,
  timed,
  untilHealthy,
} from "./cluster.ts";

let backend;
let proxy;
let nodes;
/** The node that things happen to. Customers reach it by `on[1]`, and it reaches the database through `proxy`. */
let victim;
let customer;

beforeAll(async () => {
  backend = await launchBackend();
  const env = await clusterEnv();
  proxy = await startDatabaseProxy(env.DATABASE_URL);
  const nodeArgs = ["--import", new URL("skewed-clock.mjs", import.meta.url).href];
  nodes = await launchNodes(backend.url, [{ env }, { env: { ...env, DATABASE_URL: proxy.url }, nodeArgs }], LEASE_MS);
  victim = nodes[1];
});
afterAll(() => closeNodes(nodes).then(backend.close).then(proxy.close));
beforeEach(async () => {
  // The test before may have left it paused or dead.
  if (!victim.signal("SIGCONT")) await victim.start();
  await untilHealthy(nodes);
  customer = await customerOf(nodes, backend, { credits: 10 });
});

const codeOf = async (answer) => (await answer).json.code;
const expectAccount = (figures) => eventually(async () => expect(await customer.account()).toMatchObject(figures));

/** Retries on the healthy node for as long as the first call counts as in progress. */
const retry = (line, options) =>
  eventually(async () => {
    const answer = await customer.on[0](line, options);
    expect(answer.json.code).not.toBe("request_in_progress");
    return answer;
  });

test("a node killed mid-call leaves the key held, unless a rerun is safe, and nothing is charged twice", async () => {
  const lost = ["orders", "searches"].map((key) => customer.on[1](`POST /${key}?hold`, { key }).catch(() => "lost"));
  await backend.nextHeld();
  await backend.nextHeld();
  await victim.stop("SIGKILL");
  expect(await Promise.all(lost)).toEqual(["lost", "lost"]);

  expect(await codeOf(retry("POST /orders?hold", { key: "orders" }))).toBe("outcome_unknown");
  const rerun = retry("POST /searches?hold", { key: "searches" });
  (await backend.nextHeld())();
  expect((await rerun).status).toBe(201);
  await victim.start();

  expect(await codeOf(customer.on[1]("POST /orders?hold", { key: "orders" }))).toBe("outcome_unknown");
  const [first, second, ...more] = customer.runs().filter(({ url }) => url.startsWith("/searches"));
  expect([second.headers["idempotency-key"], more]).toEqual([first.headers["idempotency-key"], []]);
  expect(customer.runs()).toHaveLength(3);
  expect(await customer.account()).toMatchObject({ balance: 9, reserved: 1 });
});

test("a node paused past its lease stores and charges nothing once another has rerun the call", async () => {
  const stale = customer.on[1]("POST /searches?hold", { key: "k" });
  const answerFirst = await backend.nextHeld();
  victim.signal("SIGSTOP");
  answerFirst();
  const rerun = retry("POST /searches?hold", { key: "k" });
  const answerSecond = await backend.nextHeld().finally(() => victim.signal("SIGCONT"));

  expect((await stale).status).toBeGreaterThan(500);
  expect(await customer.account()).toMatchObject({ balance: 10, reserved: 1 });
  answerSecond();
  const { status, text } = await rerun;

  expect(status).toBe(201);
  expect((await customer.on[1]("POST /searches?hold", { key: "k" })).text).toBe(text);
  expect(await customer.account()).toMatchObject({ balance: 9, reserved: 0 });
});

test("a node paused past its lease still settles a call that nobody could rerun", async () => {
  const late = customer.on[1]("POST /orders?hold", { key: "k" });
  const answer = await backend.nextHeld();
  victim.signal("SIGSTOP");
  answer();
  const meanwhile = await retry("POST /orders?hold", { key: "k" }).finally(() => victim.signal("SIGCONT"));
  await late;

  expect(meanwhile.json.code).toBe("outcome_unknown");
  await expectAccount({ balance: 9, reserved: 0 });
  expect((await customer.on[0]("POST /orders?hold", { key: "k" })).status).toBe(201);
  expect(customer.runs()).toHaveLength(1);
});

test("a node paused while it holds a customer's lock blocks the other for seconds at most", async () => {
  const locked = proxy.withholdCommit("the-locking-key");
  const stuck = customer.on[1]("POST /orders", { key: "the-locking-key" });
  await locked;
  victim.signal("SIGSTOP");
  const other = await timed(customer.on[0]("POST /orders", { key: "k" })).finally(() => victim.signal("SIGCONT"));

  expect(other.status).toBe(201);
  expect(other.ms).toBeLessThan(6000);
  expect(await codeOf(stuck)).toBe("unavailable");
  expect((await customer.on[1]("POST /orders", { key: "the-locking-key" })).status).toBe(201);
  expect(customer.runs()).toHaveLength(2);
  expect(await customer.account()).toMatchObject({ balance: 8, reserved: 0 });
});

test("a claim whose acknowledgement was lost holds no key and no credit", async () => {
  const committed = proxy.loseAcknowledgement("the-unheard-key");
  const unheard = await customer.on[1]("POST /orders", { key: "the-unheard-key", body: { a: 1 } });
  await committed;

  expect(unheard).toMatchObject({ status: 503, json: { code: "unavailable", retriable: true } });
  await expectAccount({ balance: 10, reserved: 0 });
  expect(customer.runs()).toHaveLength(0);
  expect((await customer.on[0]("POST /orders", { key: "the-unheard-key", body: { a: 2 } })).status).toBe(201);
});

test.each([
  ["with a key is charged once, and replays", "k", 9],
  ["without a key is not charged, since its caller was sent an error", undefined, 10],
])("when the acknowledgement of its result is lost, a call %s", async (_, key, balance) => {
  const unheard = customer.on[1]("POST /orders?hold", { key });
  const answer = await backend.nextHeld();
  // Only the ledger entry has this text, which is sent after its length.
  const committed = proxy.loseAcknowledgement("\0\x06charge");
  answer();
  await committed;

  expect(await codeOf(unheard)).toBe("unavailable");
  if (key) expect((await customer.on[0]("POST /orders?hold", { key })).status).toBe(201);
  await expectAccount({ balance, reserved: 0 });
  expect(customer.runs()).toHaveLength(1);
});

test("a node whose clock is off takes no work, sweeps nothing and says why, until it is corrected", async () => {
  victim.signal("SIGUSR2");
  await eventually(async () => expect((await healthOf(victim)).reason).toMatch(/clock is \S+ s ahead of the database/));
  const refused = await customer.on[1]("POST /orders", { key: "refused" });
  expect(refused).toMatchObject({ status: 503, json: { code: "unavailable", detail: expect.stringMatching(/clock/) } });

  // By the victim's clock this lease lapsed long ago, and it has time for two sweeps.
  const running = customer.on[0]("POST /searches?hold", { key: "k" });
  const answer = await backend.nextHeld();
  await sleep(1100);
  answer();
  expect((await running).status).toBe(201);
  expect(victim.output()).toMatch(/clock is \S+ s ahead/);

  victim.signal("SIGUSR2");
  await untilHealthy(nodes);
  expect((await customer.on[1]("POST /orders", { key: "refused" })).status).toBe(201);
});

test("a rolling restart finishes the running call, and holds nothing", async () => {
  const running = customer.on[1]("POST /orders?hold", { key: "k" });
  const answer = await backend.nextHeld();
  const stopped = victim.stop("SIGTERM");
  await victim.waitFor(/Stopping/);
  expect((await customer.on[0]("POST /orders", { key: "meanwhile" })).status).toBe(201);
  answer();

  expect((await running).status).toBe(201);
  expect((await stopped).code).toBe(0);
  expect(await customer.account()).toMatchObject({ balance: 8, reserved: 0 });
});
