import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import pg from "pg";
import { expect, onTestFinished, test, vi } from "vitest";
import { createDatabase, startPostgres } from "../../e2e/support/services.ts";
import { ensureProgram } from "./programs.ts";

async function connect(url: string): Promise<pg.Client> {
  const client = new pg.Client(url).on("error", () => {});
  await client.connect();
  onTestFinished(() => client.end());
  return client;
}

test("each database on the shared PostgreSQL starts empty", async () => {
  const [first, second] = await Promise.all([createDatabase().then(connect), createDatabase().then(connect)]);
  await first.query("create table notes (text text)");
  await expect(second.query("select from notes")).rejects.toThrow("does not exist");
});

test("a paused PostgreSQL answers no open connection until it is resumed, and keeps its data over a restart", async () => {
  const postgres = await startPostgres();
  onTestFinished(postgres.stop);
  const client = await connect(postgres.url);

  postgres.pause();
  const write = client.query("create table notes as select current_setting('fsync') as fsync");
  expect(await Promise.race([write, sleep(300, "no answer")])).toBe("no answer");
  postgres.resume();
  await write;

  await postgres.restart();
  const { rows } = await (await connect(postgres.url)).query("select * from notes");
  expect(rows).toEqual([{ fsync: "on" }]);
});

test("a server and its folder go when the process that started them is killed", async () => {
  const script = `
    const jiti = require("jiti").createJiti(process.cwd() + "/");
    jiti.import("./scripts/services/redis.ts").then(async ({ startRedis }) => console.log((await startRedis()).url));
    setTimeout(() => {}, 30_000);`;
  const owner = spawn(process.execPath, ["--eval", script], { stdio: ["ignore", "pipe", "inherit"] });
  const [url] = await once(owner.stdout, "data");
  const client = new Redis(String(url).trim(), { retryStrategy: null });
  const [, folder] = (await client.config("GET", "dir")) as [string, string];
  expect(existsSync(folder)).toBe(true);

  owner.kill("SIGKILL");
  await expect.poll(() => client.status, { timeout: 10_000 }).toBe("end");
  await expect.poll(() => existsSync(folder), { timeout: 10_000 }).toBe(false);
});

test("a program that cannot be installed is reported in one line that names its package", async () => {
  vi.stubEnv("PATH", "");
  onTestFinished(() => void vi.unstubAllEnvs());
  await expect(ensureProgram({ title: "wrk", names: ["wrk"], debian: "wrk" })).rejects.toThrow(
    /^wrk is needed and was not found\. .*apt-get install wrk\)\.$/,
  );
});
