import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { caller } from "../../lib/testing/caller.ts";
import { startBackend } from "../../lib/testing/http.ts";
import { freePort, startPostgres, startRedis } from "../support/services.ts";
import { buildImage, read } from "./image.ts";
import { ENV, newProject, run } from "./project.ts";

it("the Dockerfile's commands build what compose.yaml runs, on PostgreSQL and Redis", async () => {
  const { folder, remove } = newProject();
  onTestFinished(remove);
  const { cwd, env, entryPoint, healthCheck } = await buildImage(folder);
  rmSync(join(folder, "build"), { recursive: true });

  const [postgres, redis, backend] = await Promise.all([startPostgres(), startRedis(), startBackend()]);
  onTestFinished(() => Promise.all([postgres.discard(), redis.discard()]));
  const [port, adminPort] = [await freePort(), await freePort()];
  const compose = read("compose.yaml")
    .replace("@postgres:5432", `@127.0.0.1:${postgres.port}`)
    .replace("//redis:6379", `//127.0.0.1:${redis.port}`)
    .replace('"3001"', `"${adminPort}"`)
    .replaceAll(/\$\{\w+(:-)?}/g, (_, optional) => (optional ? "" : "secret"));
  const variables = Object.fromEntries([...compose.matchAll(/^ +([A-Z_]+): ?(.*)/gm)].map(([, ...pair]) => pair));
  const args = JSON.parse(/command: (.*)/.exec(compose)[1]);

  const [program] = entryPoint;
  mkdirSync(join(cwd, "config"));
  await run(cwd, program, "init", "--config", args[1], "--upstream", backend.url);
  const child = spawn(program, args, { cwd, env: { ...ENV, ...env, ...variables, HOST: "127.0.0.1", PORT: port } });
  onTestFinished(() => void child.kill("SIGKILL"));
  const closed = once(child, "close");
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  const printed = (pattern) => vi.waitFor(() => expect(output).toMatch(pattern), { timeout: 120_000, interval: 200 });
  const checkHealth = () => run(cwd, "env", `PORT=${port}`, "sh", "-c", healthCheck);

  await printed(/Bearer \w+/);
  await checkHealth();
  const call = caller(fetch, `http://127.0.0.1:${port}`, { authorization: /Bearer \w+/.exec(output)[0] });
  expect((await call("GET /api/ops/health")).json).toMatchObject({ store: "postgres", counters: "redis" });
  const order = async () => (await call("POST /v1/orders", { key: "K", body: {} })).status;
  expect([await order(), await order(), backend.runs.length]).toEqual([201, 201, 1]);
  const admin = caller(fetch, `http://127.0.0.1:${adminPort}`, { authorization: "Bearer " });
  expect((await admin("GET /dashboard/sign-in")).status).toBe(200);
  expect((await admin("GET /api/ops/v1/customers")).status).toBe(401);

  child.kill("SIGHUP");
  await printed(/The config was reloaded/);
  child.kill("SIGTERM");
  expect(await closed).toEqual([0, null]);
  await expect(checkHealth()).rejects.toThrow(/ECONNREFUSED/);
});
