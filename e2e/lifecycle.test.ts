import { describe, expect, test, vi } from "vitest";
import { DATABASES } from "../lib/testing/gate.ts";
import { latch, sendJson, startBackend } from "../lib/testing/http.ts";
import { createDatabase } from "./support/services.ts";
import { configOf, startServer } from "./support/test-server.ts";

describe.each(DATABASES)("on %s", (database) => {
  /** Calls to /slow wait for `go`. */
  async function start() {
    const go = latch();
    const backend = await startBackend(async ({ url, number }, response) => {
      if (url.startsWith("/slow")) await go;
      sendJson(response, 201, { run: number });
    });
    const server = await startServer({
      config: configOf({
        upstream: backend.url,
        contract: { extends: "standard", lease: "2s" },
        routes: { "ALL /*": { price: 1 }, "POST /slow/safe": { price: 1, retrySafe: true } },
      }),
      args: ["--single-node"],
      env: database === "postgres" ? { DATABASE_URL: await createDatabase() } : {},
    });
    const running = (count) => vi.waitUntil(() => backend.runs.length === count, 10_000);
    return { go, backend, server, running, ...(await server.customer({ credits: 10 })) };
  }

  test("after kill -9, an answered call replays, a running one is held, and a retrySafe one runs again", async () => {
    const { go, backend, server, running, call, account } = await start();
    const answered = await call("POST /quick", { key: "a" });
    const cut = Promise.allSettled([call("POST /slow", { key: "b" }), call("POST /slow/safe", { key: "c" })]);
    await running(3);
    await server.stop("SIGKILL");
    await cut;
    go.open();
    await server.start();

    const patiently = { headers: { prefer: "wait=10" } };
    expect((await call("POST /quick", { key: "a" })).json).toEqual(answered.json);
    expect((await server.ops(`GET /requests/${answered.headers["x-request-id"]}`)).json.charged).toBe(1);
    expect((await call("POST /slow", { key: "b", ...patiently })).json.code).toBe("outcome_unknown");
    expect((await call("POST /slow/safe", { key: "c", ...patiently })).json).toEqual({ run: 4 });
    expect(backend.runs).toHaveLength(4);
    expect(await account()).toMatchObject({ balance: 8, reserved: 1 });
  });

  test("SIGTERM waits for running calls, those whose client has gone too, and holds nothing", async () => {
    const { go, backend, server, running, call, account } = await start();
    const hangUp = new AbortController();
    const waiting = call("POST /slow", { key: "a" });
    const gone = call("POST /slow", { key: "b", signal: hangUp.signal }).catch(() => "hung up");
    await running(2);
    hangUp.abort();
    expect(await gone).toBe("hung up");

    const stopped = server.stop();
    await server.waitFor(/Stopping/);
    expect(
      await call("POST /quick").then(
        ({ status }) => status,
        () => 503,
      ),
    ).toBe(503);
    go.open();
    expect((await waiting).status).toBe(201);
    expect((await stopped).code).toBe(0);

    await server.start();
    expect((await call("POST /slow", { key: "b" })).headers["idempotent-replayed"]).toBe("true");
    expect(backend.runs).toHaveLength(2);
    expect(await account()).toMatchObject({ balance: 8, reserved: 0 });
  });
});

test("a promise that a handler leaves to reject does not end the process", async () => {
  const handler = '() => { Promise.reject(new Error("forgotten")); return {}; }';
  const server = await startServer({
    config: `export default { apis: [{ name: "default", mount: "/", routes: { "GET /x": { public: true, handler: ${handler} } } }] };`,
  });
  await server.call("GET /x");
  await server.waitFor(/forgotten/);
  expect((await server.call("GET /x")).status).toBe(200);
});

test("--admin-port moves the dashboard and the ops API, and health is on both ports", async () => {
  const backend = await startBackend();
  const server = await startServer({ upstream: backend.url, args: ["--admin-port", "0"] });
  const { secret } = await server.customer();
  const statuses = (path) =>
    Promise.all(
      [server.url, server.adminUrl].map(
        async (url) => (await fetch(url + path, { headers: { "x-api-key": secret } })).status,
      ),
    );
  expect(await statuses("/api/ops/health")).toEqual([200, 200]);
  expect(await statuses("/api/ops/v1/customers")).toEqual([404, 401]);
  expect(await statuses("/dashboard/sign-in")).toEqual([201, 200]);
  expect(await statuses("/orders")).toEqual([201, 404]);
  expect(backend.runs.map(({ url }) => url)).toEqual(["/dashboard/sign-in", "/orders"]);
});

test("with reference: false too, the public port leaves every page's path to the backend", async () => {
  const backend = await startBackend();
  const config = configOf({ upstream: backend.url }, { reference: false });
  const server = await startServer({ config, args: ["--admin-port", "0"] });
  const { call } = await server.customer();
  const paths = ["/reference", "/reference/default/openapi.json", "/_next/static/app.js", "/dashboard"];
  for (const path of paths) await call(`GET ${path}`);
  expect(backend.runs.map(({ url }) => url)).toEqual(paths);
  expect((await fetch(`${server.adminUrl}/reference/default/openapi.json`)).status).toBe(404);
});
