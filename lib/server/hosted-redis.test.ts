import { Redis } from "ioredis";
import { expect, onTestFinished, test } from "vitest";
import { freePort, startRedis } from "../../e2e/support/services.ts";
import { SHOP, startNode } from "../testing/hosted.ts";
import { tally, times } from "../testing/http.ts";

async function startClusterNode() {
  const bus = await freePort();
  const redis = await startRedis({ args: ["--cluster-enabled", "yes", "--cluster-port", `${bus}`] });
  onTestFinished(redis.discard);
  const client = new Redis(redis.url);
  onTestFinished(() => client.disconnect());
  return { ...redis, bus, client };
}

const until = (ask, text) => expect.poll(ask, { timeout: 20_000 }).toContain(text);

test("in cluster mode one shard counts for all, whichever node the URL leads to, and two are refused", async () => {
  const [primary, other] = await Promise.all([startClusterNode(), startClusterNode()]);
  await primary.client.cluster("ADDSLOTSRANGE", 0, 16383);
  await other.client.cluster("MEET", "127.0.0.1", primary.port, primary.bus);
  for (const { client } of [primary, other]) await until(() => client.cluster("INFO"), "cluster_state:ok");

  const contract = "sellraze";
  const config = { ...SHOP, contract, plans: { free: { pools: { standard: { limit: 5 } } } } };
  const first = await startNode({ redisUrl: primary.url }, config);
  const second = await startNode({ ...first.shared, redisUrl: other.url }, config);
  for (const { runtime } of [first, second]) await until(() => runtime.counters.status(), "redis");
  const customers = await times(4, () => first.customer({ balance: 100 }));
  const send = (i) => [first, second][i % 2].call("POST /orders", { key: `k${i}`, headers: customers[i >> 3].headers });
  expect(tally(await times(32, send))).toEqual({ 201: 20, 429: 12 });

  const otherId = await other.client.cluster("MYID");
  for (const { client } of [other, primary]) await client.cluster("SETSLOT", 0, "NODE", otherId);
  await expect(startNode({ redisUrl: primary.url })).rejects.toThrow("a cluster of 2 shards. Use one with a single");
});

test("a wrong password is named even if the handshake is slow, at start and in the log", async () => {
  const redis = await startRedis({ args: ["--requirepass", "right"] });
  onTestFinished(redis.discard);
  const logs = [];
  const logger = { info() {}, error() {}, warn: (fields) => logs.push(fields.reason) };
  redis.pause();
  const started = startNode({ redisUrl: `redis://:wrong@127.0.0.1:${redis.port}`, logger }).then(
    () => "started",
    String,
  );
  await expect.poll(() => logs, { timeout: 10_000 }).toEqual([expect.stringContaining("No answer")]);
  redis.resume();
  expect(await started).toMatch(/WRONGPASS.*Put the right user and password in REDIS_URL/);
  expect(logs.slice(1)).toEqual([expect.stringContaining("WRONGPASS")]);
});
