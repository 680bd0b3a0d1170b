import { mkdirSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { temporaryFolder } from "../lib/testing/gate.ts";
import { sendJson, startBackend } from "../lib/testing/http.ts";
import { launchServer } from "./support/server.ts";

const PATIENCE = { timeout: 20_000, interval: 50 };

/** Serves `entry` among `files`, which `write` changes. `hangUp` sends SIGHUP, and gives the log's verdict. */
async function serve(entry, files, args = []) {
  const folder = temporaryFolder();
  function write(changes) {
    for (const [name, text] of Object.entries(changes)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      if (text.linkTo) symlinkSync(text.linkTo, join(folder, "draft"));
      else writeFileSync(join(folder, "draft"), text);
      renameSync(join(folder, "draft"), join(folder, name));
    }
  }
  write(files);
  const server = await launchServer({ config: join(folder, entry), args });
  onTestFinished(server.close);
  const verdicts = () => server.output().match(/(?<=The config was )(reloaded|refused)/g) ?? [];
  async function hangUp(changes) {
    const seen = verdicts().length;
    write(changes);
    server.signal("SIGHUP");
    return vi.waitUntil(() => verdicts()[seen], PATIENCE);
  }
  const node = async () => (await server.ops("GET /nodes")).json.data[0];
  return { ...server, write, hangUp, node };
}

test("under load, SIGHUP changes a price, a plan, a route and the upstream, and fails no call", async () => {
  const held = [];
  const [blue, green] = await Promise.all(
    ["blue", "green"].map((name) =>
      startBackend((request, response) => {
        const answer = () => sendJson(response, 201, { name });
        if (request.url === "/orders?slow") held.push(answer);
        else answer();
      }),
    ),
  );
  const server = await serve("config.ts", {
    "config.ts": `
      import price from "./price.json";
      import { limit } from "./plans.ts";
      import { routes } from "./routes.mjs";
      import upstream from "./upstream.cjs";
      const plans = { default: { pools: { write: { limit } } } };
      export default { apis: [{ name: "default", mount: "/", upstream, plans, routes: { "POST /orders": price, ...routes } }] };`,
    "price.json": `{ "price": 2 }`,
    "plans.ts": "export const limit: number = 1_000_000;",
    "routes.mjs": `export { routes } from "./deep/routes.mjs";`,
    "deep/routes.mjs": "export const routes = {};",
    "upstream.cjs": `module.exports = "${blue.url}";`,
  });
  const { call, account } = await server.customer({ credits: 1_000_000 });
  const before = await server.node();

  const answers = [];
  let going = true;
  onTestFinished(() => {
    going = false;
  });
  const clients = [1, 2, 3, 4].map(async (client) => {
    for (let i = 0; going; i++) answers.push(await call("POST /orders", { key: `${client}-${i}`, body: {} }));
  });
  const slow = call("POST /orders?slow", { key: "slow", body: {} });
  await vi.waitUntil(() => held.length === 1, PATIENCE);

  for (const change of [
    { "price.json": `{ "price": 5 }` },
    { "plans.ts": "export const limit: number = 2_000_000;" },
    { "deep/routes.mjs": `export const routes = { "POST /notes": {} };` },
    { "upstream.cjs": `module.exports = "${green.url}";` },
  ]) {
    expect(await server.hangUp(change)).toBe("reloaded");
    const enough = answers.length + 20;
    await vi.waitUntil(() => answers.length > enough, PATIENCE);
  }
  going = false;
  await Promise.all(clients);
  held[0]();

  expect(await slow).toMatchObject({ status: 201, json: { name: "blue" }, headers: { "x-credits-charged": "2" } });
  expect(answers.filter(({ status }) => status !== 201)).toEqual([]);
  expect(answers.at(-1)).toMatchObject({
    json: { name: "green" },
    headers: { "x-credits-charged": "5", "x-ratelimit-limit": "2000000" },
  });
  expect((await call("POST /notes")).status).toBe(201);
  expect((await call("POST /orders", { key: "1-0", body: {} })).json).toEqual({ name: "blue" });
  const charged = answers.reduce((sum, { headers }) => sum + Number(headers["x-credits-charged"]), 2);
  expect(await account()).toMatchObject({ balance: 1_000_000 - charged, reserved: 0 });
  expect((await server.node()).config).not.toBe(before.config);
}, 120_000);

const configWith = (version, plan = "default") => `export default { apis: [{ name: "default", mount: "/",
  plans: { ${plan}: {} }, routes: { "GET /": { public: true, handler: () => ({ body: ${version} }) } } }] };`;

test("a bad config is refused whole, and needs attention until a good one is loaded", async () => {
  const server = await serve("config.mjs", { "config.mjs": configWith(1) });
  await server.customer();
  const { config } = await server.node();
  for (const [source, cause] of [
    ["export default {", "could not be loaded"],
    ["throw null; export default {};", "could not be loaded"],
    [configWith(2).replace("public", "pubic"), "pubic"],
    [configWith(2, "other"), 'has no plan "default"'],
  ]) {
    expect(await server.hangUp({ "config.mjs": source })).toBe("refused");
    expect((await server.call("GET /")).json).toBe(1);
    await vi.waitFor(async () => {
      const { items } = (await server.ops("GET /attention")).json;
      expect(items).toMatchObject([{ type: "config.refused", detail: expect.stringContaining(cause) }]);
    });
    expect(await server.node()).toMatchObject({ config, config_refused: true });
  }

  expect(await server.hangUp({ "config.mjs": configWith(1) })).toBe("reloaded");
  expect((await server.ops("GET /attention")).json.items).toEqual([]);
  expect(await server.node()).toMatchObject({ config, config_refused: false });
}, 120_000);

test("--watch follows an imported file, one that is written late, and a link that a deploy moves", async () => {
  const importing = (name) => `import version from "./${name}.mjs";\n${configWith("version")}`;
  const files = { "a/config.mjs": importing("one"), "a/one.mjs": "export default 1;", current: { linkTo: "a" } };
  const server = await serve("current/config.mjs", files, ["--watch"]);
  const serves = (version) => vi.waitUntil(async () => (await server.call("GET /")).json === version, PATIENCE);

  server.write({ "a/one.mjs": "export default 2;" });
  await serves(2);
  server.write({ "a/config.mjs": importing("late") });
  await server.waitFor(/The config was refused/);
  server.write({ "a/late.mjs": "export default 3;" });
  await serves(3);
  server.write({ "b/config.mjs": configWith(4), current: { linkTo: "b" } });
  await serves(4);
}, 120_000);
