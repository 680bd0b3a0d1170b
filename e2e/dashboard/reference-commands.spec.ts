import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import { CONTRACTS } from "../../lib/base/contracts/index.ts";
import { startNginx } from "../../scripts/services/nginx.ts";
import { ROOT } from "../support/server.ts";
import { expect, test } from "./fixtures.ts";

test.use({ role: null });

const shell = async (command, env, cwd) =>
  (await promisify(execFile)("sh", ["-c", command], { cwd, env: { PATH: process.env.PATH, ...env } })).stdout;

/** Runs each route's command as the page has it, and gives the statuses by route. `:id` is the last ID made there. */
async function runCommands(page, secret) {
  const commands = await page.getByRole("region", { name: "Routes" }).locator("details pre").allTextContents();
  const rank = (command) => (command.includes("'DELETE'") ? 2 : Number(command.includes("THE_ID")));
  const [statuses, ids] = [{}, {}];
  for (const command of commands.sort((a, b) => rank(a) - rank(b))) {
    const collection = /'(http[^']*?)\/?'/.exec(command)[1];
    const output = await shell(`${command} -sS -w '\\n%{http_code}'`, {
      API_KEY: secret,
      THE_ID: ids[collection] ?? "7",
    });
    const { id, job_id, poll_url, data } = JSON.parse(output.slice(0, -4) || "{}");
    ids[collection] ??= id ?? data?.[0]?.id;
    if (poll_url) ids[new URL(poll_url, collection).href.replace(`/${job_id}`, "")] = job_id;
    statuses[command.split("\n")[0]] = Number(output.slice(-3));
  }
  return statuses;
}

const failures = (statuses) => Object.entries(statuses).filter(([, status]) => status >= 300);

test("every command on a forwarded API's page runs as it is pasted, under each contract and behind a proxy", async ({
  page,
  launch,
}, { outputDir }) => {
  const backend = createServer((_, response) =>
    response.writeHead(200, { "content-type": "application/json" }).end("{}"),
  );
  await once(backend.listen(0, "127.0.0.1"), "listening");
  const upstream = `http://127.0.0.1:${backend.address().port}`;
  const routes = { "POST /orders": {}, "PATCH /orders/:id": { key: "required" }, "ALL /files/*": {} };
  const apis = Object.keys(CONTRACTS).map((contract) => ({ name: contract, contract, upstream, routes }));
  const server = await launch({ role: null, config: `export default ${JSON.stringify({ apis, trustProxy: 1 })};` });
  const proxy = await startNginx({
    server: `location / { proxy_pass ${server.url}; proxy_set_header X-Forwarded-Host $http_host; }`,
  });
  try {
    for (const { name } of apis) {
      const { secret } = await server.customer({ api: name });
      await page.goto(`${proxy.url}/reference/${name}`);
      const statuses = await runCommands(page, secret);
      expect(Object.keys(statuses).filter((line) => line.includes(`${proxy.url}/api/${name}/`))).toHaveLength(7);
      expect(failures(statuses)).toEqual([]);

      const [download, setUp] = await page
        .getByRole("region", { name: "JavaScript client" })
        .locator("pre")
        .allTextContents();
      const script = `${setUp}\nconsole.log((await api.post("/orders", {})).status);`;
      const run = `mkdir -p "$DIR" && cd "$DIR" && ${download} && node --input-type=module -e "$SCRIPT"`;
      expect(await shell(run, { API_KEY: secret, DIR: outputDir, SCRIPT: script })).toBe("200\n");
    }
  } finally {
    await page.goto("about:blank");
    await proxy.discard();
    backend.close().closeAllConnections();
  }
});

test("the examples' commands run too, also from a page that is read on the admin port", async ({ page, launch }) => {
  const server = await launch({ role: null, config: join(ROOT, "oncegate.config.ts"), args: ["--admin-port", "0"] });
  for (const api of ["audin", "sellraze", "agrovisio"]) {
    const { secret } = await server.customer({ api, plan: api === "agrovisio" ? "enterprise" : "default" });
    await page.goto(`${server.adminUrl}/reference/${api}`);
    const statuses = await runCommands(page, secret);
    // These need an item in a certain state, which a page cannot know of.
    const needsState = /\/(cancel|assessments\/)/;
    expect(failures(statuses).filter(([line]) => !needsState.test(line))).toEqual([]);
    expect(Object.keys(statuses).length).toBeGreaterThan(1);
  }
  await expect(page.getByRole("region", { name: "Routes" })).toContainText("422 insufficient_data");
});
