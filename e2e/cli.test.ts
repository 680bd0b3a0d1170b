import { exec } from "node:child_process";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import Sqlite from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { temporaryFolder } from "../lib/testing/gate.ts";
import { sendJson, startBackend, times } from "../lib/testing/http.ts";
import { spawnCli } from "./support/server.ts";
import { createDatabase } from "./support/services.ts";
import { configOf, startServer } from "./support/test-server.ts";

const run = (args, options) => spawnCli(args, { cwd: temporaryFolder(), ...options }).exited;
const shell = async (line) => (await promisify(exec)(line)).stdout;
const UPSTREAM = ["--upstream", "http://127.0.0.1:1", "--port", "0"];

test("a first start prints a sign-in link and a curl line that works as pasted, and a second no API key", async () => {
  const server = await startServer();
  const [line] = await server.waitFor(/curl .*audin.*/);
  expect(server.output()).toContain(`${server.url}/dashboard/setup#`);
  expect(await shell(line)).toMatch(/^HTTP\/1.1 201/);
  expect(await shell(line)).toContain("idempotent-replayed: true");

  await server.stop();
  await server.start();
  expect(server.output()).toContain("/dashboard/setup#");
  expect(server.output()).not.toContain("curl");
});

test("init writes a config that starts, with a .env as an editor on Windows saves it", async () => {
  const cwd = temporaryFolder();
  const backend = await startBackend();
  expect((await run(["init", "--upstream", backend.url], { cwd })).code).toBe(0);
  expect(await run(["init"], { cwd })).toMatchObject({ code: 1, output: expect.stringContaining("exists already") });
  writeFileSync(
    join(cwd, ".env"),
    '\ufeffPORT = 0 \r\n\r\n# the data\r\nexport ONCEGATE_DATA="my data"\r\nREDIS_URL=\r\n',
  );

  const cli = spawnCli([], { cwd });
  onTestFinished(() => cli.child.kill() && cli.exited);
  const [line] = await cli.waitFor(/curl .*/);
  expect(await shell(line)).toContain('"plan":"free"');
  expect(cli.output()).toContain(join("my data", "oncegate.db"));
});

test("a second server on a data folder is refused until the first has gone, however it goes", async () => {
  const server = await startServer({ upstream: (await startBackend()).url });
  const second = await run([...UPSTREAM, "--port", "0", "--data", server.data]);
  expect(second).toMatchObject({ code: 1, output: expect.stringContaining("Another Oncegate server is using") });
  expect(await run(["check", "--data", server.data])).toMatchObject({ code: 0 });
  await server.stop("SIGKILL");
  await server.start();
  expect((await server.ops("GET /customers")).status).toBe(200);
});

test("a mistake in starting is named, with no stack trace", async () => {
  const cwd = temporaryFolder();
  const taken = new URL((await startBackend()).url).port;
  writeFileSync(join(cwd, "file"), "");
  writeFileSync(join(cwd, "broken.ts"), "export default {");
  writeFileSync(join(cwd, "wrong.mjs"), configOf({ routes: { "POST /x": { prise: 1 } } }));
  mkdirSync(join(cwd, "junk"));
  writeFileSync(join(cwd, "junk/oncegate.db"), "This is not a database, though it is long enough to be read as one.");
  const mistakes = [
    [[], /no config at .*oncegate init/],
    [["--config", "broken.ts"], /broken\.ts could not be loaded/],
    [["--config", "wrong.mjs"], /routes\["POST \/x"\]: Unrecognized key: "prise"/],
    [["--upstream", "localhost:8080"], /--upstream: Expected a URL/],
    [[...UPSTREAM, "--max-body", "big"], /--max-body: Expected a size/],
    [[...UPSTREAM, "--port", taken], new RegExp(`Port ${taken} .* already in use`)],
    [[...UPSTREAM, "--port", "http"], /port number/],
    [[...UPSTREAM, "--data", "file/data"], /data folder .* cannot be written to/],
    [[...UPSTREAM, "--data", "junk"], /cannot be opened: file is not a database/],
    [UPSTREAM, /needs REDIS_URL.*--single-node/, { DATABASE_URL: "postgres://127.0.0.1:1/x" }],
    [
      [...UPSTREAM, "--single-node"],
      /127\.0\.0\.1:1\/x\) cannot be opened: .*ECONNREFUSED/,
      { DATABASE_URL: "postgres://u:hunter2@127.0.0.1:1/x" },
    ],
    [["check", "--data", "nothing"], /no store at/],
    [["bakcup"], /bakcup/],
  ];
  for (const [args, message, env] of mistakes) {
    const { code, output } = await run(args, { cwd, env });
    expect({ args, code, output }).toEqual({ args, code: 1, output: expect.stringMatching(message) });
    expect(output).not.toMatch(/\n\s+at .*node_modules|hunter2/);
  }
}, 60_000);

/** Its first answer is a large one, which is stored in parts. */
async function busyShop() {
  const backend = await startBackend(({ number }, response) =>
    sendJson(response, 201, { number, text: "x".repeat(number === 1 ? 1_500_000 : 0) }),
  );
  const config = configOf({ upstream: backend.url, routes: { "POST /x": { price: 1 } } });
  const server = await startServer({ config });
  const customer = await server.customer({ credits: 1e6 });
  const first = await customer.call("POST /x", { key: "first" });
  return { config, server, first, ...customer };
}

test("a backup taken under load is consistent, and replays once restored", async () => {
  const { config, server, first, call, secret } = await busyShop();
  const [file, restored] = [join(temporaryFolder(), "backup.db"), temporaryFolder()];
  let backedUp;
  const load = times(4, async () => {
    while (!backedUp) expect((await call("POST /x", { key: crypto.randomUUID() })).status).toBe(201);
  });
  backedUp = await run(["backup", file, "--data", server.data]);
  await load;
  expect(backedUp.code).toBe(0);
  expect((await run(["backup", file, "--data", server.data])).output).toContain("never overwrites");

  copyFileSync(file, join(restored, "oncegate.db"));
  expect((await run(["check", "--data", restored])).code).toBe(0);
  const again = await startServer({ config, data: restored });
  expect((await again.as(secret)("POST /x", { key: "first" })).json).toEqual(first.json);
});

test("check fails on a store whose balance is not its ledger's sum", async () => {
  const { server, id } = await busyShop();
  new Sqlite(join(server.data, "oncegate.db")).exec("update customers set balance = balance + 1").close();
  expect(await run(["check", "--data", server.data])).toMatchObject({ code: 1, output: expect.stringContaining(id) });
});

test("copy moves a stopped node's store to an empty PostgreSQL, where its keys still replay", async () => {
  const { config, server, first, id, secret } = await busyShop();
  const url = await createDatabase();
  const copy = () => run(["copy", "--to", url, "--data", server.data]);
  expect(await copy()).toMatchObject({ code: 1, output: expect.stringContaining("Stop the server first") });
  await server.stop();
  expect(await copy()).toMatchObject({ code: 0, output: expect.stringContaining("operations: 1 of 1 rows") });
  expect(await copy()).toMatchObject({ code: 1, output: expect.stringContaining("must be empty") });

  const moved = await startServer({ config, args: ["--single-node"], env: { DATABASE_URL: url } });
  expect((await moved.as(secret)("POST /x", { key: "first" })).json).toEqual(first.json);
  expect((await moved.ops(`GET /customers/${id}`)).json.balance).toBe(1e6 - 1);
});
