import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { test, vi } from "vitest";
import { startService } from "../../scripts/services/service.ts";
import { launchServer } from "../support/server.ts";
import { startNginx } from "../support/services.ts";

const SCRIPT = fileURLToPath(new URL("backend.mjs", import.meta.url));
const CREDITS = 100_000;
const until = (check) => vi.waitUntil(check, { timeout: 60_000, interval: 20 });

/** Two backend processes that write their runs to one file, with Oncegate and its clients in front. */
async function start({ onTestFinished }, { nginx = false, drainMs = 0, route = "" }) {
  const folders = [0, 1].map(() => mkdtempSync(join(tmpdir(), "oncegate-backend-")));
  const runsFile = join(folders[0], "runs");
  writeFileSync(runsFile, "");
  const args = (port) => [SCRIPT, `${port}`, runsFile, `${drainMs}`];
  const spec = { command: process.execPath, args, url: (port) => `http://127.0.0.1:${port}`, ready: /listening/ };
  const backends = await Promise.all(folders.map((folder) => startService({ ...spec, folder, stopSignal: "SIGTERM" })));
  onTestFinished(() => Promise.all(backends.map((backend) => backend.discard())));

  let upstream = { urls: backends.map(({ url }) => url), health: "/healthz" };
  if (nginx) {
    const http = `upstream shop { ${backends.map(({ port }) => `server 127.0.0.1:${port};`).join(" ")} }`;
    const balancer = await startNginx({ http, server: "location / { proxy_pass http://shop; }" });
    onTestFinished(balancer.discard);
    upstream = balancer.url;
  }
  const server = await launchServer({
    config: `import { readFileSync } from "node:fs";
      const runs = () => readFileSync(${JSON.stringify(runsFile)}, "utf8");
      export default { apis: [{ name: "default", mount: "/", upstream: ${JSON.stringify(upstream)},
        contract: { extends: "standard", lease: "3s" }, routes: { "POST /orders": { price: 1, ${route} } } }] };`,
  });
  onTestFinished(server.close);
  const { call, account } = await server.customer({ credits: CREDITS });
  const runs = () =>
    readFileSync(runsFile, "utf8")
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line).n);
  const held = async () =>
    (await server.ops("GET /idempotency-keys?state=held&limit=200")).json.data.map(({ key }) => +key);
  return { backends, server, account, runs, held, ...startClients(call) };
}

/** Twenty new keyed calls a second, even if timers are late. Each is retried for as long as its errors say that it may be. */
function startClients(call) {
  const operations = [];
  async function pursue(n, heard) {
    for (;;) {
      const sent = call("POST /orders", { key: `${n}`, body: { n } });
      const { status, json, headers } = await sent.catch(() => ({ json: { code: "no_answer", retriable: true } }));
      heard.push(json?.code ?? status);
      if (!json?.retriable && headers["x-should-retry"] !== "true") return;
      await sleep(500);
    }
  }
  const began = performance.now();
  const timer = setInterval(() => {
    while (operations.length < (performance.now() - began) / 50) {
      const heard = [];
      operations.push({ heard, done: pursue(operations.length, heard) });
    }
  }, 25).unref();
  const succeeded = () => operations.filter(({ heard }) => heard.at(-1) === 201).length;
  return {
    operations,
    succeeded,
    moreSuccesses: (count, before = succeeded()) => until(() => succeeded() >= before + count),
    finish() {
      clearInterval(timer);
      return Promise.all(operations.map(({ done }) => done));
    },
  };
}

const ascending = (numbers) => numbers.toSorted((a, b) => a - b);
const options = { concurrent: true, timeout: 120_000 };

test("with urls and health, a rolling deploy fails no call and holds no key", options, async (context) => {
  const { backends, server, operations, moreSuccesses, finish, runs, held, account } = await start(context, {
    drainMs: 2000,
  });
  for (const backend of backends) {
    await moreSuccesses(20);
    await backend.restart();
    // As an orchestrator waits for readiness, before it takes the other one down.
    await server.waitFor(new RegExp(`:${backend.port}".*A target is up again`));
  }
  await moreSuccesses(20);
  await finish();

  const { expect } = context;
  expect(operations.filter(({ heard }) => heard.join() !== "201")).toEqual([]);
  expect(await held()).toEqual([]);
  expect(ascending(runs())).toEqual([...operations.keys()]);
  expect(await account()).toMatchObject({ balance: CREDITS - operations.length, reserved: 0 });
});

test(
  "with both down for 5 s behind nginx and no config, only the calls in flight are held",
  options,
  async (context) => {
    const { backends, operations, succeeded, moreSuccesses, finish, runs, held, account } = await start(context, {
      nginx: true,
    });
    await moreSuccesses(20);
    await Promise.all(backends.map((backend) => backend.stop()));
    await until(() => operations.some(({ heard }) => heard.includes("upstream_unavailable")));
    const begunUnaware = operations.length;
    await until(() => operations.length >= begunUnaware + 5 * 20);
    await Promise.all(backends.map((backend) => backend.start()));
    await finish();

    const { expect } = context;
    const keys = await held();
    expect(keys.filter((n) => n >= begunUnaware)).toEqual([]);
    expect(succeeded()).toBe(operations.length - keys.length);
    expect(new Set(runs()).size).toBe(runs().length);
    expect(await account()).toMatchObject({ balance: CREDITS - succeeded(), reserved: keys.length });
  },
);

test("after kill -9 of the backends and of Oncegate, recover leaves no key held", options, async (context) => {
  const route = `timeout: "3s", recover: ({ operationId, body }) =>
    runs().includes(operationId) ? { status: 201, body: { n: body.n } } : "not_run"`;
  const { backends, server, operations, moreSuccesses, finish, runs, held, account } = await start(context, {
    nginx: true,
    route,
  });
  await moreSuccesses(20);
  await server.stop("SIGKILL");
  await server.start();
  await moreSuccesses(20);
  for (const backend of backends) process.kill(backend.pids()[0], "SIGKILL");
  await Promise.all(backends.map((backend) => backend.restart()));
  await finish();

  const { expect } = context;
  const recovered = (await server.ops("GET /audit?action=idempotency_key.recover&limit=200")).json.data;
  expect(recovered.length).toBeGreaterThan(0);
  expect(operations.filter(({ heard }) => heard.at(-1) !== 201)).toEqual([]);
  expect(await held()).toEqual([]);
  expect(ascending(runs())).toEqual([...operations.keys()]);
  expect(await account()).toMatchObject({ balance: CREDITS - operations.length, reserved: 0 });
});
