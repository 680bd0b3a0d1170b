import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { caller } from "../../lib/testing/caller.ts";

// Nothing here knows of a test runner, so Vitest, Playwright and the chaos run can all use it.

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const ADMIN_TOKEN = "admin-token-for-tests";

/** Runs the built CLI. `exited` gives `{ code, signal, output }`. */
export function spawnCli(args, { env = {}, cwd = ROOT, nodeArgs = [] } = {}) {
  const { DATABASE_URL, REDIS_URL, PORT, HOST, ONCEGATE_DATA, ...inherited } = process.env;
  const child = spawn(process.execPath, [...nodeArgs, join(ROOT, "dist/oncegate.js"), ...args], {
    cwd,
    env: { ...inherited, NODE_ENV: "production", ONCEGATE_ADMIN_TOKEN: ADMIN_TOKEN, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text) => {
      output += text;
    });
  }
  const exited = once(child, "close").then(([code, signal]) => ({ code, signal, output }));

  /** Resolves with the match once the output has it. */
  const waitFor = (pattern) =>
    new Promise((resolve, reject) => {
      const look = () => {
        const match = pattern.exec(output);
        if (!match) return;
        child.stdout.off("data", look);
        resolve(match);
      };
      child.stdout.on("data", look);
      look();
      exited.then(() => reject(new Error(`oncegate ended without printing ${pattern}:\n${output}`)));
    });
  return { child, exited, waitFor, output: () => output };
}

/**
 * Starts the built server on a free port and a temporary data folder. `config` is a file's path, or the source of a
 * config module; with neither it nor `upstream`, the checkout's examples are served. Call `close` when done.
 */
export async function launchServer({ config, upstream, args = [], data, ...options } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "oncegate-server-"));
  const isSource = config?.includes("export default");
  if (isSource) writeFileSync(join(folder, "config.mjs"), config);
  const file = isSource ? join(folder, "config.mjs") : (config ?? join(ROOT, "oncegate.config.ts"));
  const source = upstream ? ["--upstream", upstream] : ["--config", file];
  let cli;

  const server = {
    url: "",
    data: data ?? join(folder, "data"),
    /** What the latest process has printed. */
    output: () => cli.output(),
    waitFor: (pattern) => cli.waitFor(pattern),
    signal: (signal) => cli.child.kill(signal),
    pid: () => cli.child.pid,
    /** Resolves with `{ code, signal, output }` once the process has ended. */
    stop(signal = "SIGTERM") {
      cli.child.kill(signal);
      return cli.exited;
    },
    /** Again after `stop`, on the same port and data. */
    async start() {
      const port = server.url ? new URL(server.url).port : "0";
      cli = spawnCli([...source, "--port", port, "--data", server.data, ...args], { cwd: folder, ...options });
      [, server.url] = await cli.waitFor(/Oncegate is ready at (\S+)/);
    },
    async close() {
      await server.stop("SIGKILL");
      rmSync(folder, { recursive: true, force: true });
    },
  };
  await server.start().catch(async (error) => {
    await server.close();
    throw error;
  });

  const adminUrl = /Dashboard\s+(\S+)\/dashboard/.exec(server.output())?.[1];
  const ops = caller(fetch, `${adminUrl}/api/ops/v1`, { authorization: `Bearer ${ADMIN_TOKEN}` });
  /** Calls this server with an API key, which may have been made on another node. Paths include the mount. */
  const as = (secret) => caller(fetch, server.url, { authorization: `Bearer ${secret}`, "x-api-key": secret });

  /** A new customer with an API key, made through the ops API. */
  async function customer({ api = "default", plan = "default", name = "Test customer", credits, ...rest } = {}) {
    const created = await ops("POST /customers", { body: { api, plan, name, ...rest } });
    if (created.status !== 201) throw new Error(created.text);
    const { id } = created.json;
    const apiKey = (await ops(`POST /customers/${id}/api-keys`, { body: {} })).json;
    if (credits) await ops(`POST /customers/${id}/credits`, { body: { amount: credits, note: "For the test" } });
    const account = async () => (await ops(`GET /customers/${id}`)).json;
    return { id, apiKeyId: apiKey.id, secret: apiKey.secret, call: as(apiKey.secret), account };
  }

  return Object.assign(server, { adminUrl, ops, as, customer, call: caller(fetch, server.url) });
}
