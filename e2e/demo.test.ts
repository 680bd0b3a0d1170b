import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { caller } from "../lib/testing/caller.ts";
import { temporaryFolder } from "../lib/testing/gate.ts";
import { startBackend } from "../lib/testing/http.ts";
import { ensureProgram } from "../scripts/services/programs.ts";
import { REDIS } from "../scripts/services/redis.ts";
import { spawnCli } from "./support/server.ts";

/** The demo as a user starts it, with nothing on its PATH but a shell and, if asked for, Redis. */
async function spawnDemo({ redis = false, port = "0" } = {}) {
  const [bin, tmp, cwd] = [temporaryFolder(), temporaryFolder(), temporaryFolder()];
  symlinkSync("/bin/sh", join(bin, "sh"));
  if (redis) symlinkSync(await ensureProgram(REDIS), join(bin, "redis-server"));
  // A demo that used these would not start.
  const stores = { DATABASE_URL: "not a database", REDIS_URL: "not a Redis" };
  const cli = spawnCli(["demo", "--port", port], {
    cwd,
    env: { PATH: bin, TMPDIR: tmp, ONCEGATE_ADMIN_TOKEN: "", ...stores },
  });
  onTestFinished(async () => {
    cli.child.kill("SIGKILL");
    await cli.exited;
  });
  return { ...cli, leftovers: () => [...readdirSync(tmp), ...readdirSync(cwd)] };
}

/** Follows the printed link as the dashboard does, and calls the ops API with the cookie that it gets. */
async function signIn(demo) {
  const [, url, token] = await demo.waitFor(/(http\S+)\/dashboard\/link#(\S+)\n/);
  const base = `${url}/api/ops/v1`;
  const { headers } = await caller(fetch, base, { origin: url })("POST /session/link", { body: { token } });
  return caller(fetch, base, { cookie: headers["set-cookie"].split(";")[0] });
}

const SIGHTS = [
  ...["executed", "replayed", "conflict", "outcome_unknown", "rate_limited", "rejected", "error"].map(
    (outcome) => `/requests?outcome=${outcome}`,
  ),
  "/idempotency-keys?state=held",
  "/requests?outcome=cut",
  "/conflicts",
  "/double-charges",
  "/jobs?status=completed",
  "/jobs?status=failed",
  "/jobs?status=queued&type=damage",
  "/webhook-deliveries?status=delivered",
  "/webhook-deliveries?status=failed",
  "/usage",
  `/statements?api=agrovisio&month=${new Date().toISOString().slice(0, 7)}`,
  "/audit",
  "/users",
  "/tokens",
];

test("soon has something true for every page, and leaves nothing behind", { timeout: 120_000 }, async () => {
  const demo = await spawnDemo({ redis: true });
  const ops = await signIn(demo);
  expect(demo.output()).toContain("a Redis of the demo's own");

  const missing = new Set(SIGHTS);
  await vi.waitFor(
    async () => {
      for (const path of missing) if ((await ops(`GET ${path}`)).json.data?.length > 0) missing.delete(path);
      expect([...missing]).toEqual([]);
    },
    { timeout: 40_000, interval: 500 },
  );
  const { data: customers } = (await ops("GET /customers")).json;
  expect(customers.find(({ name }) => name === "Vilnius AgriTech Lab").quotas.parcel).toMatchObject({ active: 10 });
  expect(new Set(customers.map(({ created_at }) => created_at.slice(0, 10))).size).toBeGreaterThan(8);
  const { points } = (await ops("GET /traffic?since=2000-01-01")).json;
  const days = new Set(points.filter(({ calls }) => calls > 0).map(({ at }) => at.slice(0, 10)));
  expect(days.size).toBeGreaterThan(14);
  const { totals } = (await ops("GET /metered-usage?api=llm")).json;
  expect(new Set(totals.map(({ label }) => label))).toEqual(new Set(["small", "large", "embed"]));
  expect((await ops("GET /check")).json).toMatchObject({ ok: true });

  const [, portal, token] = await demo.waitFor(/(http\S+\/portal\/shop)\/link#(\S+)\n/);
  const { headers } = await caller(fetch, `${portal}/api`)("POST /session", { body: { token } });
  const visit = caller(fetch, `${portal}/api`, { cookie: headers["set-cookie"].split(";")[0] });
  expect((await visit("GET /retry-bugs")).json.data).toMatchObject([{ type: "new_key_per_attempt" }]);

  demo.child.kill("SIGINT");
  const { code, output } = await demo.exited;
  expect([code, demo.leftovers()]).toEqual([0, []]);
  expect(output).not.toContain("A demo customer's call failed");
});

test("counts in its own process where Redis is not installed", { timeout: 120_000 }, async () => {
  const demo = await spawnDemo();
  await signIn(demo);
  expect(demo.output()).toMatch(/Counters +in this process/);
  demo.child.kill("SIGTERM");
  const { code, output } = await demo.exited;
  expect([code, demo.leftovers()], output).toEqual([0, []]);
});

test("says so when its port is taken, and leaves nothing behind", async () => {
  const demo = await spawnDemo({ redis: true, port: new URL((await startBackend()).url).port });
  const { code, output } = await demo.exited;
  expect([code, output, demo.leftovers()]).toEqual([1, expect.stringContaining("already in use"), []]);
});
