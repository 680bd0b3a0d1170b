import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import tls from "node:tls";
import { Redis } from "ioredis";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { freePort, redisUrl, startRedis } from "../../../e2e/support/services.ts";
import { admit, admitted, MINUTE, newRule, openCounters, T0, used } from "./testing/fixtures.ts";
import type { Counters } from "./types.ts";

async function ownRedis(...args: string[]) {
  const redis = await startRedis({ args });
  onTestFinished(redis.stop);
  return redis;
}

function inspect(url: string): Redis {
  const client = new Redis(url);
  onTestFinished(() => client.disconnect());
  return client;
}

const until = (counters: Counters, status: string) =>
  expect.poll(() => counters.status(), { timeout: 10_000 }).toBe(status);
const levels = (log: string[]) => log.map((line) => ({ 30: "info", 40: "warn" })[JSON.parse(line).level as 30 | 40]);

describe("with Redis up", () => {
  test("two nodes admit exactly the limit between them, from their very first calls", async () => {
    const nodes = [openCounters({ redisUrl: redisUrl() }), openCounters({ redisUrl: redisUrl() })];
    const rule = newRule({ limit: 5 });
    const [first = 0, second = 0] = await Promise.all(nodes.map(({ counters }) => admitted(counters, rule, T0, 50)));
    expect(first + second).toBe(5);
    expect(nodes.flatMap(({ log }) => log)).toEqual([]);
  });

  test("every key has the prefix and an expiry, and holds no more than a bucket a second", async () => {
    const redis = await ownRedis();
    const redisPrefix = `${randomUUID()}:`;
    const { counters } = openCounters({ redisUrl: redis.url, redisPrefix });
    const rule = newRule({ limit: 1e9, windowMs: 10_000 });
    for (let now = T0; now < T0 + MINUTE; now += 250) await admit(counters, rule, now);
    await admit(counters, rule, T0 + MINUTE - 8_000);

    const client = inspect(redis.url);
    const keys = await client.keys("*");
    expect(keys.filter((key) => key.includes(rule.customerId))).toHaveLength(1);
    for (const key of keys) {
      expect(key.startsWith(redisPrefix)).toBe(true);
      expect(await client.pttl(key)).toBeGreaterThan(0);
      expect(await client.hlen(key)).toBeLessThanOrEqual(12);
    }
  });

  test("flushed scripts lose no call and count none twice", async () => {
    const redis = await ownRedis();
    const { counters, log } = openCounters({ redisUrl: redis.url });
    const rule = newRule({ limit: 1000 });
    await admit(counters, rule, T0);
    await inspect(redis.url).script("FLUSH");
    expect(await admitted(counters, rule, T0, 250)).toBe(250);
    expect(await used(counters, rule, T0)).toBe(251);
    expect(log).toEqual([]);
  });

  test("a stall of this process is not taken for an outage", async () => {
    const { counters, log } = openCounters({ redisUrl: redisUrl() });
    const rule = newRule();
    await admit(counters, rule, T0);
    const call = admit(counters, rule, T0);
    setImmediate(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 400));
    expect((await call).used).toBe(2);
    expect((await admit(counters, rule, T0)).used).toBe(3);
    expect(log).toEqual([]);
  });
});

describe("the URL", () => {
  test("may carry a password; a wrong one is an outage whose log line names the cause and no secret", async () => {
    const { port } = await ownRedis("--requirepass", "p@ss/word");
    const right = openCounters({ redisUrl: `redis://:${encodeURIComponent("p@ss/word")}@127.0.0.1:${port}/2` });
    expect((await admit(right.counters, newRule(), T0)).used).toBe(1);

    const wrong = openCounters({ redisUrl: `redis://:not-the-secret@127.0.0.1:${port}` });
    expect(await wrong.counters.admit(newRule(), T0, "refuse")).toBeNull();
    expect(wrong.log.join()).toContain("WRONGPASS");
    expect(wrong.log.join()).not.toContain("not-the-secret");
  });

  test("may be rediss://, and the server's certificate must be trusted", async () => {
    const folder = mkdtempSync(join(tmpdir(), "oncegate-tls-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const [key, cert, port] = [join(folder, "key.pem"), join(folder, "cert.pem"), await freePort()];
    const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
    execFileSync("openssl", [...request.split(" "), "-keyout", key, "-out", cert], { stdio: "ignore" });
    await ownRedis("--tls-port", `${port}`, "--tls-key-file", key, "--tls-cert-file", cert, "--tls-auth-clients", "no");

    const { counters, log } = openCounters({ redisUrl: `rediss://127.0.0.1:${port}` });
    await until(counters, "fallback");
    expect(log.join()).toContain("self-signed");

    // What NODE_EXTRA_CA_CERTS does, which Node reads only at start.
    const create = tls.createSecureContext;
    const trust = vi.spyOn(tls, "createSecureContext");
    trust.mockImplementation((options) => create({ ...options, ca: readFileSync(cert) }));
    onTestFinished(() => trust.mockRestore());
    await until(counters, "redis");
    expect((await admit(counters, newRule(), T0)).used).toBe(1);
  });
});

describe.each([
  { outage: "stopped", begin: "stop", end: "start" },
  { outage: "paused with its socket open", begin: "pause", end: "resume" },
] as const)("with Redis $outage", ({ begin, end }) => {
  async function connected() {
    const redis = await ownRedis();
    const node = openCounters({ redisUrl: redis.url });
    await admit(node.counters, newRule(), T0);
    return { redis, ...node };
  }

  test("a call is refused or counted here, by its contract, and waits for one short timeout at most", async () => {
    const { redis, counters } = await connected();
    await redis[begin]();
    // A timer and not a stopwatch, so that a busy machine delays both sides of the race alike.
    const tooSlow = new Promise((resolve) => setTimeout(() => setImmediate(setImmediate, resolve), 250));
    const calls = [counters.admit(newRule(), T0, "refuse"), counters.admit(newRule(), T0, "local")];
    const next = Promise.all(calls).then(async (first) => [...first, await counters.admit(newRule(), T0, "refuse")]);
    expect(await Promise.race([next, tooSlow])).toMatchObject([null, { used: 1, refusedBy: null }, null]);
    expect(counters.status()).toBe("fallback");
  });

  test("the node goes on from what it had admitted, and reports that usage", async () => {
    const { redis, counters } = await connected();
    const rule = newRule();
    await admitted(counters, rule, T0, 2);
    await redis[begin]();
    expect(await counters.admit(rule, T0, "local")).toMatchObject({ used: 3, refusedBy: null });
    expect(await counters.admit(rule, T0, "local")).toMatchObject({ used: 3, refusedBy: "window" });
    expect(await used(counters, rule, T0)).toBe(3);
  });

  test("it recovers unaided, counts no backlog, and logs each change of state once", async () => {
    const { redis, counters, log } = await connected();
    const rule = newRule({ limit: 1000 });
    await redis[begin]();
    const outageEnds = performance.now() + 700;
    while (performance.now() < outageEnds) expect(await counters.admit(rule, T0, "refuse")).toBeNull();

    await redis[end]();
    await until(counters, "redis");
    expect((await admit(counters, rule, T0)).used).toBe(1);
    expect(levels(log)).toEqual(["warn", "info"]);
  });

  test("a node can start meanwhile, and close", async () => {
    const redis = await ownRedis();
    await redis[begin]();
    const [staying, leaving] = [openCounters({ redisUrl: redis.url }), openCounters({ redisUrl: redis.url })];
    expect(await staying.counters.admit(newRule(), T0, "refuse")).toBeNull();
    await leaving.counters.close();

    await redis[end]();
    await until(staying.counters, "redis");
    expect(leaving.counters.status()).toBe("fallback");
  });
});

test("a Redis that answers but is out of memory is down until it can write", async () => {
  const redis = await ownRedis();
  const { counters, log } = openCounters({ redisUrl: redis.url });
  await admit(counters, newRule(), T0);
  const client = inspect(redis.url);
  await client.config("SET", "maxmemory", "1");
  expect(await counters.admit(newRule(), T0, "refuse")).toBeNull();
  const refusedWrites = async () => Number(/errorstat_OOM:count=(\d+)/.exec(await client.info("errorstats"))?.[1]);
  await expect.poll(refusedWrites, { timeout: 10_000 }).toBeGreaterThan(2);

  await client.config("SET", "maxmemory", "0");
  await until(counters, "redis");
  expect(levels(log)).toEqual(["warn", "info"]);
});
