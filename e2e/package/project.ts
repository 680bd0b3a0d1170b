import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import { onTestFinished, vi } from "vitest";
import { ADMIN_TOKEN, ROOT } from "../support/server.ts";
import { freePort } from "../support/services.ts";

const CHECKOUTS =
  /^(npm_(config_local_prefix|package_.*|lifecycle_.*)|NODE_(ENV|PATH)|(DATABASE|REDIS)_URL|HOST|ONCEGATE_.*)$/;

/** A user's shell: nothing in it leads back to the checkout. */
export const ENV = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !CHECKOUTS.test(name))),
  PATH: process.env.PATH.split(delimiter)
    .filter((folder) => !folder.startsWith(ROOT))
    .join(delimiter),
  ONCEGATE_ADMIN_TOKEN: ADMIN_TOKEN,
  NEXT_TELEMETRY_DISABLED: "1",
  // SQLite may be compiled three times here, and most of that time would go on optimising it.
  CFLAGS: "-O0",
  CXXFLAGS: "-O0",
};

/** Gives what the program printed on stdout, or throws with all that it printed. */
export async function run(cwd, command, ...args) {
  try {
    return (await promisify(execFile)(command, args, { cwd, env: ENV, maxBuffer: 2 ** 26 })).stdout;
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`);
  }
}

/** An empty npm project outside the checkout. */
export function newProject() {
  const folder = mkdtempSync(join(tmpdir(), "oncegate-package-"));
  function write(path, content) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), typeof content === "string" ? content : JSON.stringify(content));
  }
  write("package.json", { name: "customer-project", private: true, type: "module" });

  /** Runs a server of the project's with npx, on the port in `PORT`, until the test ends. */
  async function serve(...args) {
    const port = await freePort();
    // A process group of its own, since npx does not always pass a signal on.
    const child = spawn("npx", ["--no-install", ...args], { cwd: folder, env: { ...ENV, PORT: port }, detached: true });
    const closed = once(child, "close");
    let output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
    onTestFinished(async () => {
      if (child.exitCode === null) process.kill(-child.pid, "SIGTERM");
      await closed;
    });

    const url = `http://127.0.0.1:${port}`;
    const isUp = () => {
      if (child.exitCode !== null) throw new Error(`npx ${args.join(" ")} ended:\n${output}`);
      return fetch(`${url}/api/ops/health`).catch(() => false);
    };
    const health = await vi.waitUntil(isUp, { timeout: 120_000, interval: 200 });
    if (!health.ok) throw new Error(`npx ${args.join(" ")} is not healthy:\n${output}`);
    const printed = (pattern) => vi.waitUntil(() => pattern.exec(output)?.[0], { timeout: 120_000, interval: 200 });
    return { url, printed, output: () => output };
  }

  return {
    folder,
    write,
    serve,
    npx: (...args) => run(folder, "npx", "--no-install", ...args),
    install: (...specs) => run(folder, "npm", "install", "--no-audit", "--no-fund", "--prefer-offline", ...specs),
    remove: () => rmSync(folder, { recursive: true, force: true }),
  };
}

/** The files that a page of the docs shows, each named by the comment on its first line. */
export function filesIn(page) {
  const text = readFileSync(join(ROOT, page), "utf8");
  return [...text.matchAll(/^```\w+\n\/\/ (\S+)\n(.*?)^```$/gms)].map(([, path, source]) => [path, source]);
}
