import { expect, onTestFinished, test } from "vitest";
import { startBackend } from "../lib/testing/http.ts";
import { launchServer, spawnCli } from "./support/server.ts";

async function start() {
  const { url: upstream } = await startBackend();
  const server = await launchServer({ upstream });
  onTestFinished(server.close);
  const run = (line) => spawnCli([...line.split(" "), "--data", server.data]).exited;
  return { server, run, keys: (flags) => run(`keys create --upstream ${upstream} ${flags}`.trim()) };
}

test("keys create makes an API key that a running server takes at once, and is audited", async () => {
  const { server, keys } = await start();
  for (const flags of ["--name Acme --external-id acme", "--customer acme"]) {
    const { code, output } = await keys(flags);
    expect(code, output).toBe(0);
    expect((await server.as(/og_\w+/.exec(output)[0])("POST /orders")).status).toBe(201);
  }
  expect((await server.ops("GET /audit?actor=cli")).json.data.map(({ action }) => action)).toEqual([
    "api_key.create",
    "api_key.create",
    "customer.create",
  ]);
  expect(await keys("--name Acme --external-id acme")).toMatchObject({
    code: 1,
    output: expect.stringMatching(/already\.\n$/),
  });
  expect(await keys("--customer nobody")).toMatchObject({
    code: 1,
    output: expect.stringContaining("no customer nobody"),
  });
}, 60_000);

test("the first start prints a setup link, which users create makes needless", async () => {
  const { server, run } = await start();
  const [, token] = await server.waitFor(/\/dashboard\/setup#(\w+)/);
  expect(await run("users create --email nope")).toMatchObject({
    code: 1,
    output: expect.stringContaining("--email: "),
  });

  const { output } = await run("users create --email Ada@Example.com");
  const body = { email: "ada@example.com", password: /^[\w-]{20}$/m.exec(output)[0] };
  expect((await server.ops("POST /session", { body })).json.actor.role).toBe("admin");
  expect((await server.ops("POST /setup", { body: { ...body, token } })).status).toBe(409);
}, 60_000);
